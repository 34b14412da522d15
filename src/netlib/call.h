// A call as the routines see it.
#pragma once

#include "route/call.h"

namespace ferryblas::netlib {

using route::Shape;

// A routine is first run as a rehearsal, which must change nothing, to learn whether its export can
// jump straight to the host's. The compiler boils that down to the tests on the arguments. So a
// routine acts only through rejects, settle and dispatch.
struct Call : route::Call {
  bool is_rehearsal = false;
  bool passes_as_it_came = false;
  bool is_handed_back = false;  // to the caller's own library, which is to report a bad argument
};

}  // namespace ferryblas::netlib
