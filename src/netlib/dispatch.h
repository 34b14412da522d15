// The last step of every routine: a small call goes straight to the host, the rest to the router.
#pragma once

#include "host/compute.h"
#include "host/fortran.h"
#include "netlib/flags.h"
#include "route/call.h"

namespace ferryblas::netlib {

using route::Call;
using route::Shape;

// How a routine walks a vector.
struct Walk {
  Index n = 0;
  Index inc = 1;

  // Whether its offsets fit 32 bits, even counted in the parts of complex numbers.
  bool is_near() const { return inc == 1 || n * std::abs(inc) < 1 << 30; }
};

// The ways in which the host can do one call.
template <class Describe>
class Host {
 public:
  Host(Call& call, const Describe& describe) : call_(call), describe_(describe) {}

  const host::Library& library() const { return *call_.binding().library; }

  // Our own arithmetic, which is also what the others fall back on if the host lacks the routine.
  void ourselves() const { compute(call_, describe_); }

  // The reference counts all offsets within a vector in 32 bits, and OpenBLAS the backward ones.
  bool reaches(Walk x) const { return x.is_near() || (x.inc > 0 && library().is_tuned); }

  // The host's Fortran routine of the same name.
  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    if (fortran() == nullptr) return ourselves();
    host::call_fortran(fortran(), arguments...);
  }

  template <class Value, class... Arguments>
  void value(Arguments... arguments) const {
    if (fortran() == nullptr) return ourselves();
    call_.result.value = host::call_fortran<Value>(fortran(), arguments...);
  }

  // Among NaNs a host may answer with no position at all.
  template <class... Arguments>
  void position(Index n, Arguments... arguments) const {
    if (fortran() == nullptr) return ourselves();
    auto found = host::call_fortran<Index>(fortran(), n, arguments...);
    if (!has_wide_integers(call_.family)) found = static_cast<int>(found);
    call_.result.position = std::clamp<Index>(found, 1, n) - 1;
  }

  // The host's CBLAS routine, for the conjugations that Fortran's flags cannot express. Complex
  // scalars are given by address.
  bool has_cblas() const { return call_.binding().cblas != nullptr; }
  template <class... Arguments>
  void cblas(Arguments... arguments) const {
    if (!has_cblas()) return ourselves();
    using Routine = void (*)(decltype(for_cblas(arguments))...);
    reinterpret_cast<Routine>(call_.binding().cblas.load())(for_cblas(arguments)...);
  }

 private:
  void* fortran() const { return call_.binding().fortran.load(std::memory_order_relaxed); }

  template <class Argument>
  static auto for_cblas(Argument argument) {
    if constexpr (std::is_enum_v<Argument>) {
      return number_of(argument);
    } else {
      return argument;
    }
  }

  [[gnu::noinline]] static void compute(Call& call, Describe describe) {
    const host::Library& library = *call.binding().library;
    if constexpr (std::is_void_v<decltype(host::compute(library, describe()))>) {
      host::compute(library, describe());
    } else {
      call.result = host::compute(library, describe());
    }
  }

  Call& call_;
  const Describe& describe_;
};

template <class Describe, class Forward>
[[gnu::noinline, gnu::cold]] void send_to_router(Call& call, Shape shape, Describe describe,
                                                 Forward forward) {
  route::perform(call, shape, describe(), [&] { forward(Host(call, describe)); });
}

// describe() gives the call as an operation on views, and forward(Host) does it on the host. A
// small call never builds the views. Both capture by value, so that its arguments stay in
// registers.
template <class T, class Describe, class Forward>
[[gnu::always_inline]] inline void dispatch(Call& call, Shape shape, const Describe& describe,
                                            const Forward& forward) {
  call.is_routed = true;
  if (is_small(shape, type_of<T>) && call.may_skip_routing()) [[likely]] {
    call.routine.count_small_call();
    forward(Host(call, describe));
  } else {
    send_to_router(call, shape, describe, forward);
  }
}

// The same for a routine with vectors, which is not forwarded unless the host can reach them.
template <class T, class Describe, class Forward>
[[gnu::always_inline]] inline void dispatch(Call& call, Shape shape, Walk x, Walk y,
                                            const Describe& describe, const Forward& forward) {
  dispatch<T>(call, shape, describe, [=](auto host) {
    if (host.reaches(x) && host.reaches(y)) [[likely]] {
      return forward(host);
    }
    host.ourselves();
  });
}

}  // namespace ferryblas::netlib
