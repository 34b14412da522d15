// After their work our threads spin for a moment, in case more comes. A host BLAS that woke its
// threads meanwhile would find the cores taken, and leave two on one core for many time slices.
#pragma once

namespace ferryblas {

// While it lives, this thread counts as holding a core.
class IdleSpin {
 public:
  IdleSpin();
  ~IdleSpin();
  IdleSpin(const IdleSpin&) = delete;
  IdleSpin& operator=(const IdleSpin&) = delete;

  // If so, the thread is to sleep or end as soon as it has no work.
  static bool is_over();
};

// Call before the host BLAS gets work for its threads. Waits a little for the cores to be free.
void end_idle_spins();

}  // namespace ferryblas
