// Builds programs, and keeps the binaries on disk for the next process.
#pragma once

#include "device/catalog.h"
#include "device/handle.h"

namespace ferryblas::device {

// A cache that is damaged, stale or unwritable only costs the time of a build.
Handle<_cl_program*> build_or_load(_cl_context* context, const Description& device,
                                   const std::string& source, const std::string& options);

}  // namespace ferryblas::device
