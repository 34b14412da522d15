// FERRYBLAS_LOG, on stderr. The summary is printed when the process exits, or by its launcher.
#pragma once

#include "route/call.h"

namespace ferryblas::route {

struct Outcome {
  Route route;
  const char* reason;
  Index nanoseconds;
  Index operations;
  Index expected_on_host;  // in nanoseconds, or 0 if the call was not weighed
};

void log_call(const Call& call, Shape shape, const Outcome& outcome);

// For a call that ended without being routed.
void log_settled_call(const Call& call);

// Makes the summary forget the calls so far.
void reset_summary();

}  // namespace ferryblas::route
