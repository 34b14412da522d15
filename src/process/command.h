// Knowing one run of a program from the next.
#pragma once

#include <string>

namespace ferryblas {

// Text that stays the same while the program, its arguments, its folder and its script do. For a
// worker, whose arguments say little, it covers the parent too.
std::string command_of_this_process();

}  // namespace ferryblas
