// What a driver needs of the process. Drivers abort, and do not fail, when they cannot get it.
#pragma once

namespace ferryblas::device {

// Throws Unavailable if the process's limits leave too little memory or too few threads to load the
// drivers.
void require_headroom();

// While one lives, new threads get a stack on which a compiler can run.
class LargeStacks {
 public:
  LargeStacks();
  ~LargeStacks();
  LargeStacks(const LargeStacks&) = delete;
  LargeStacks& operator=(const LargeStacks&) = delete;
};

}  // namespace ferryblas::device
