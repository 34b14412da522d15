// How a user's processes on one machine share its GPUs, though they know nothing of each other.
//
// They lock bytes of one file. The kernel gives a byte back however its process ends.
#pragma once

#include "core/scalar.h"

namespace ferryblas {

// Takes the lowest free seat for the life of the process, if it is among the first `seats`. True if
// this process has one, or if seats cannot be had here at all.
bool take_seat(Index seats);

// Its number, or 0.
Index seat_taken();

// While it lives, this process counts as opening a device. One at a time in a process.
class PlaceInLine {
 public:
  PlaceInLine();
  ~PlaceInLine();
  PlaceInLine(const PlaceInLine&) = delete;
  PlaceInLine& operator=(const PlaceInLine&) = delete;

  // About how many others were at it when this one began.
  Index others() const { return place_; }

 private:
  Index place_;
};

}  // namespace ferryblas
