// A device's tuning as a text file. docs/tuning.md describes the format.
#pragma once

#include <filesystem>

#include "tuning/tuning.h"

namespace ferryblas::tuning {

std::filesystem::path profile_path(const device::Description& device);

std::string format_profile(const Tuning& tuning, const device::Description& device);

// Throws an Error that names the line and the cause if the text is no whole profile that this
// device can run.
Tuning parse_profile(std::string_view text, const device::Description& device);

// The saved profile, or the defaults: silently if there is none, with a message if it is damaged.
Tuning load_tuning(const device::Description& device);

}  // namespace ferryblas::tuning
