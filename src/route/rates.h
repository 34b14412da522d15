// Where a machine's rates come from: a guess, a specification, a measurement, or the last process.
#pragma once

#include <filesystem>

#include "core/settings.h"
#include "device/catalog.h"
#include "host/library.h"
#include "route/model.h"

namespace ferryblas::route {

// A good GPU beside an ordinary host, for as long as nothing is known.
MachineRates guessed_rates(const host::Library& library);

// From the card's specification and the machine's cores, and so the same on every run.
MachineRates nominal_rates(const device::Description& gpu, Type type);

// Operations a second of each thread of the host BLAS.
double measure_host_thread(const host::Library& library, Type type);

// With the host as `rates` has it. `is_alone` if nothing else is at work. `gpu` may be null.
MachineRates measure_device(const device::Description* gpu, Type type, MachineRates rates,
                            bool is_alone);

// Where processes that use the machine as this one does leave their rates. They are believed for an
// hour, so that a GPU which was weak, busy or absent gets another look.
std::filesystem::path rates_file(const host::Library& library, Type type);
std::optional<MachineRates> read_rates(const std::filesystem::path& file);
void write_rates(const std::filesystem::path& file, const MachineRates& rates);

}  // namespace ferryblas::route
