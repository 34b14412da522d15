// FERRYBLAS_LOG, on stderr. The summary is printed when the process exits.
#pragma once

#include "route/call.h"

namespace ferryblas::route {

void log_call(const Call& call, Shape shape, Route route, const char* reason, Index nanoseconds);

// For a call that ended without being routed.
void log_settled_call(const Call& call);

}  // namespace ferryblas::route
