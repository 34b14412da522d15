// How a user's processes that see the same GPUs count and number themselves.
//
// Each locks one byte of a file. The kernel gives the byte back however the process ends.
#pragma once

#include "core/scalar.h"

namespace ferryblas {

// Takes the lowest free seat for the life of the process, unless it has one.
void take_seat();

// Its number, or 0.
Index seat_taken();

// How many processes have one, this one included. At least 1.
Index count_seats();

}  // namespace ferryblas
