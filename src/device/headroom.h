// What a driver needs of the process. Drivers abort, and do not fail, when they cannot get it.
#pragma once

#include "device/drivers.h"

namespace ferryblas::device {

// Throws Unavailable if the process's limits leave too little memory or too few threads to load the
// stage's drivers.
void require_headroom(const Stage& stage);

// While one lives, new threads get a stack on which a compiler can run.
class LargeStacks {
 public:
  LargeStacks();
  ~LargeStacks();
  LargeStacks(const LargeStacks&) = delete;
  LargeStacks& operator=(const LargeStacks&) = delete;
};

}  // namespace ferryblas::device
