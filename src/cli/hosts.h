// Which host would serve a program or a library that is not running.
#pragma once

#include <string>

namespace ferryblas::cli {

// In words. Loads the libraries that the file depends on, until one has a BLAS.
std::string host_of_file(const std::string& path);

}  // namespace ferryblas::cli
