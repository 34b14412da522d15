// A command that gained from the GPU has it opened early on its next run, beside its loading of
// data.
//
// That must not change what the program meets. So the drivers load after the same libraries as they
// did before, and only for a run that had not forked, or changed which GPUs are visible.
#pragma once

#include "host/library.h"
#include "route/work.h"

namespace ferryblas::route::head_start {

// The first of these looks for what the command's last run has left.
void note_call(const host::Library& library);

// A library has been loaded, and may be the last that the opening waits for.
void note_load();

// The cold start is about to open the device.
void note_opening();

// The device has saved a call this share of an opening, or would have. A whole one earns the next
// run its head start.
void credit(const Work& work, double openings);

}  // namespace ferryblas::route::head_start
