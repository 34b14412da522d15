// A call as the routines see it.
#pragma once

#include "route/call.h"

namespace ferryblas::netlib {

using route::Shape;

// What a dry run finds out about a call that is valid and has work to do.
struct Findings {
  bool is_small = false;
  bool passes_as_it_came = false;  // any host's routine of the same name does all of it
  bool needs_repair = false;       // some host departs from Netlib's answer by more than rounding
};

// A routine is first run as a dry run, which only checks the arguments, to learn whether its export
// can jump straight to the host's. The compiler reduces that to a few comparisons. So a routine
// acts only through rejects, settle and dispatch, or after asking may_settle().
struct Call : route::Call {
  bool is_dry_run = false;
  Findings findings = {};

  // If the caller's own library is the host: makes the very call that the caller made. That library
  // then gets every call that the device does not.
  const Task* as_it_came = nullptr;
  bool is_handed_back = false;  // refused by us, and left to the caller's own library

  // Whether the routine is to finish a call itself that needs no routing.
  bool may_settle() const { return !is_dry_run && as_it_came == nullptr; }
};

}  // namespace ferryblas::netlib
