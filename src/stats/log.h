// Timing and counting a routed call, and its line of FERRYBLAS_LOG on stderr.
#pragma once

#include <array>

#include "core/scalar.h"
#include "stats/routine.h"

namespace ferryblas::stats {

struct Outcome {
  Route route;
  const char* reason;
  Index operations;
  Index expected_on_host = 0;  // in nanoseconds, or 0 if the call was not weighed
};

// Lives as long as a call. A host's routine may call others through us, and their time and
// arithmetic are then not counted again as its own.
class TimedCall {
 public:
  // A small call, which stays on the host, is not among the callers below.
  explicit TimedCall(bool is_small = false);
  ~TimedCall();
  TimedCall(const TimedCall&) = delete;
  TimedCall& operator=(const TimedCall&) = delete;

  Index start() const { return start_; }

  // `end` is by now(). The log leaves out extents of 0.
  void enter(const Routine& routine, std::array<Index, 3> extents, const Outcome& outcome,
             Index end);

  // How many threads are in such a call.
  static Index callers();

  // The most that have been at once, within the last tenth of a second.
  static Index recent_callers();

 private:
  struct Amounts {
    Index nanoseconds, wall, operations;
  };
  static constinit thread_local Amounts nested;  // of the calls that the present one has made

  bool is_small_;
  Index start_;
  Index shared_start_;
  Amounts of_siblings_;
};

// For a call that ended without being routed.
void log_settled_call(const char* routine);

}  // namespace ferryblas::stats
