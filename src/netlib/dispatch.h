// The last step of every routine: a small call goes straight to the host, the rest to the router.
#pragma once

#include "netlib/forward.h"

namespace ferryblas::netlib {

// For a call that has only to scale its output.
template <class T>
void settle(const Call& call, T beta, const Matrix<T>& c) {
  if (call.may_settle()) fallback::scale(beta, c);
}

// Counts a small call that need not be routed. A routine's first call is routed all the same, which
// enters the routine in the list of those that were called.
inline bool skips_routing(Call& call, bool small) {
  if (!small || !call.may_skip_routing() || call.routine.name() == nullptr) return false;
  call.routine.count_small_call();
  return true;
}

template <class Describe, class Forward>
[[gnu::noinline, gnu::cold]] void send_to_router(Call& call, Shape shape, bool small,
                                                 Describe describe, Forward forward) {
  Findings found;
  if (call.as_it_came != nullptr) forward(DryRunHost{found});
  // The device follows Netlib, so it must not get a call that the caller's library may answer
  // otherwise.
  if (found.needs_repair && (!small || settings().mode == Mode::device)) return;
  call.is_routed = true;
  const auto on_host = [&] {
    if (call.as_it_came != nullptr) return (*call.as_it_came)();
    forward(Host(call, describe));
  };
  const Task task(on_host);
  // An interim binding must not reach the router, which may need the loader.
  if (call.binding.is_interim || skips_routing(call, small)) return task();
  route::route_call(call, shape, describe(), task);
}

// describe() gives the call as an operation on views, and forward(Host) does it on the host. A
// small call never builds the views. Both capture by value, so that its arguments stay in
// registers.
template <class T, class Describe, class Forward>
void dispatch(Call& call, Shape shape, const Describe& describe, const Forward& forward) {
  const bool small = is_small(shape, type_of<T>);
  if (call.is_dry_run) {
    call.findings.is_small = small;
    if (small) forward(DryRunHost{call.findings});
  } else if (call.as_it_came == nullptr && skips_routing(call, small)) {
    call.is_routed = true;
    forward(Host(call, describe));
  } else {
    send_to_router(call, shape, small, describe, forward);
  }
}

// The same for a routine with vectors, which is not forwarded unless the host can reach them.
template <class T, class Describe, class Forward>
void dispatch(Call& call, Shape shape, Walk x, Walk y, const Describe& describe,
              const Forward& forward) {
  dispatch<T>(call, shape, describe, [=](auto host) {
    if (host.reaches(x) && host.reaches(y)) [[likely]] {
      return forward(host);
    }
    host.repair();
  });
}

}  // namespace ferryblas::netlib
