// Handing a call to the host BLAS.
#pragma once

#include <utility>

#include "fallback/compute.h"
#include "host/fortran.h"
#include "netlib/call.h"
#include "netlib/flags.h"

namespace ferryblas::netlib {

// How a routine walks a vector.
struct Walk {
  Index n = 0;
  Index inc = 1;

  // Whether its offsets fit 32 bits, even counted in the parts of complex numbers.
  bool is_near() const { return inc == 1 || n * std::abs(inc) < 1 << 30; }
};

// What a forwarding function may ask of the host.
template <class Describe>
class Host {
 public:
  Host(Call& call, const Describe& describe) : call_(call), describe_(describe) {}

  // Our own arithmetic, which is also what the others fall back on if the host lacks the routine.
  void ourselves() const { compute(call_, describe_); }

  // The same, because some host departs from Netlib's answer here by more than rounding.
  void repair() const { ourselves(); }

  // A way around a routine that this host is known to get wrong.
  void instead(auto way_around) const { way_around(library(), describe_()); }

  // The reference counts all offsets within a vector in 32 bits, and OpenBLAS the backward ones.
  bool reaches(Walk x) const { return x.is_near() || (x.inc > 0 && library().is_tuned); }

  // The host's Fortran routine of the same name.
  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    if (call_.as_it_came != nullptr) return (*call_.as_it_came)();
    if (!takes(arguments...)) return ourselves();
    host::call_fortran(fortran(), arguments...);
  }

  template <class Value, class... Arguments>
  void value(Arguments... arguments) const {
    if (!takes(arguments...)) return ourselves();
    call_.result.value = host::call_fortran<Value>(fortran(), arguments...);
  }

  // Another of the host's routines.
  bool has(void* host::Library::*routine) const { return library().*routine != nullptr; }
  template <class Value = void, class... Arguments>
  Value by(void* host::Library::*routine, Arguments... arguments) const {
    return host::call_fortran<Value>(library().*routine, arguments...);
  }

  // Among NaNs a host may answer with no position at all.
  template <class... Arguments>
  void position(Index n, Arguments... arguments) const {
    if (!takes(n, arguments...)) return ourselves();
    auto found = host::call_fortran<Index>(fortran(), n, arguments...);
    if (!has_wide_integers(library().scheme)) found = static_cast<int>(found);
    call_.result.position = std::clamp<Index>(found, 1, n) - 1;
  }

  // The host's CBLAS routine, for the conjugations that Fortran's flags cannot express. Complex
  // scalars are given by address.
  bool has_cblas() const { return call_.binding.cblas != nullptr; }
  template <class... Arguments>
  void cblas(Arguments... arguments) const {
    if (!has_cblas()) return ourselves();
    using Routine = void (*)(decltype(for_cblas(arguments))...);
    reinterpret_cast<Routine>(call_.binding.cblas.load())(for_cblas(arguments)...);
  }

 private:
  const host::Library& library() const { return *call_.binding.library; }
  void* fortran() const { return call_.binding.fortran.load(std::memory_order_relaxed); }

  // Whether the host has the routine, and its integers can hold these arguments.
  bool takes(auto... arguments) const {
    const auto is_narrow = []<class Argument>([[maybe_unused]] Argument argument) {
      if constexpr (std::is_same_v<Argument, Index>) return std::in_range<std::int32_t>(argument);
      return true;
    };
    return fortran() != nullptr &&
           ((is_narrow(arguments) && ...) || has_wide_integers(library().scheme));
  }

  template <class Argument>
  static auto for_cblas(Argument argument) {
    if constexpr (std::is_enum_v<Argument>) {
      return number_of(argument);
    } else {
      return argument;
    }
  }

  [[gnu::noinline]] static void compute(Call& call, Describe describe) {
    const host::Library& library = *call.binding.library;
    if constexpr (std::is_void_v<decltype(fallback::compute(library, describe()))>) {
      fallback::compute(library, describe());
    } else {
      call.result = fallback::compute(library, describe());
    }
  }

  Call& call_;
  const Describe& describe_;
};

// The same in a dry run. It only notes what it was asked for.
struct DryRunHost {
  Findings& findings;

  void ourselves() const {}
  void repair() const { findings.needs_repair = true; }
  bool has(auto) const { return true; }
  void instead(auto) const {}
  bool reaches(Walk x) const { return x.is_near(); }
  void operator()(auto...) const { findings.passes_as_it_came = true; }
  template <class Value>
  void value(auto...) const {
    findings.passes_as_it_came = !is_complex<Value>;
  }
  template <class Value = void>
  Value by(auto...) const {
    return Value();
  }
  void position(auto...) const {}
  bool has_cblas() const { return false; }
  void cblas(auto...) const { findings.passes_as_it_came = true; }
};

}  // namespace ferryblas::netlib
