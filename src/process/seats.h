// How a user's processes on one machine share its GPUs, though they know nothing of each other.
//
// They lock bytes of one file. The kernel gives a byte back however its process ends.
#pragma once

#include "core/scalar.h"

namespace ferryblas {

// Tells the others that this process may soon want a seat.
void contend_for_a_seat();

// Takes the lowest free seat for the life of the process, if a claim reaches it: 1 for the first, 2
// for the second, and so on. Workers of a pool are done only when the last is, and their openings
// take turns. So a `sure` claim must reach past the other contenders too, and a `hoped` one must be
// twice as large again for each. True if this process has a seat, or if none can be had here at
// all.
bool take_seat(Index hoped, Index sure);

// For a process whose claim has been proved by an earlier run.
void take_any_seat();

// Whether another process has a seat, or may soon want one.
bool has_rivals();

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
