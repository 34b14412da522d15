// Putting libferryblas.so into a command.
#pragma once

#include <filesystem>

namespace ferryblas::cli {

// Throws if the library cannot be loaded. The dynamic linker would start the command without it.
void require_loadable(const std::filesystem::path& library);

// Adds the library to LD_PRELOAD, ahead of any other BLAS that is there.
void preload(const std::filesystem::path& library);

}  // namespace ferryblas::cli
