// The last step of every routine: a small call goes straight to the host, the rest to the router.
#pragma once

#include "netlib/forward.h"

namespace ferryblas::netlib {

// For a call that has only to scale its output.
template <class T>
void settle(const Call& call, T beta, const Matrix<T>& c) {
  if (call.may_settle()) fallback::scale(beta, c);
}

template <class Describe, class Forward>
void run_on_host(Call& call, const Describe& describe, const Forward& forward) {
  if (call.as_it_came != nullptr && !call.findings.is_shared) return (*call.as_it_came)();
  forward(Host(call, describe));
}

template <class Describe, class Forward>
[[gnu::noinline, gnu::cold]] void send_to_router(Call& call, Shape shape, Describe describe,
                                                 Forward forward) {
  const auto on_host = [&] { run_on_host(call, describe, forward); };
  if (call.binding.is_interim) return on_host();  // the router may need the loader
  route::route_call(call, shape, describe(), on_host);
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
    return;
  }
  if (call.as_it_came != nullptr) {
    // The device follows Netlib, so it must not get a call that this library may answer otherwise.
    forward(DryRunHost{call.findings});
    if (call.findings.needs_repair && (!small || settings().mode == Mode::device)) return;
  }
  call.is_routed = true;
  // A routine's first call is routed, and so enters it in the list of those that were called.
  if (small && call.may_skip_routing() && call.routine.name() != nullptr) {
    call.routine.count_small_call();
    run_on_host(call, describe, forward);
  } else {
    send_to_router(call, shape, describe, forward);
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
