// The last step of every routine: a small call goes straight to the host, the rest to the router.
#pragma once

#include "netlib/forward.h"

namespace ferryblas::netlib {

// For a call that has only to scale its output.
template <class T>
void settle(const Call& call, T beta, const Matrix<T>& c) {
  if (!call.is_rehearsal) fallback::scale(beta, c);
}

template <class Describe, class Forward>
[[gnu::noinline, gnu::cold]] void send_to_router(Call& call, Shape shape, Describe describe,
                                                 Forward forward) {
  route::route_call(call, shape, describe(), [&] { forward(Host(call, describe)); });
}

// describe() gives the call as an operation on views, and forward(Host) does it on the host. A
// small call never builds the views. Both capture by value, so that its arguments stay in
// registers.
template <class T, class Describe, class Forward>
void dispatch(Call& call, Shape shape, const Describe& describe, const Forward& forward) {
  call.is_routed = true;
  const bool small = is_small(shape, type_of<T>);
  if (call.is_rehearsal) {
    if (small) forward(RehearsedHost{call});
  } else if (small && call.may_skip_routing()) {
    call.routine.count_small_call();
    forward(Host(call, describe));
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
    host.ourselves();
  });
}

}  // namespace ferryblas::netlib
