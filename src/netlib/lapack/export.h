// Exports a routine's function under all its names. The function takes a LapackCall, and then
// LAPACK's arguments up to, but without, info:
//
//   an integer, a real number or a letter    In<Index>, In<Real<T>>, In<Uplo> or In<char>
//   an array, or a number that is written    T*, const T*, Real<T>* or Integers
//   a number that may be absent              In<const Real<T>*> or In<Integers>
//
// Letters arrive in upper case.
#pragma once

#include <cstdarg>
#include <utility>

#include "interpose/binding.h"
#include "netlib/lapack/call.h"

namespace ferryblas::netlib {

template <class Value>
inline constexpr bool is_letter = sizeof(Value) == 1;

template <class Parameter, class Value = std::remove_cvref_t<Parameter>>
Value read(const LapackCall& call, void* argument) {
  if constexpr (std::is_pointer_v<Value>) {
    return static_cast<Value>(argument);
  } else if constexpr (std::is_same_v<Value, Integers>) {
    return call.integers(argument);
  } else {
    static_assert(std::is_reference_v<Parameter>, "require() needs its address: declare it In<>");
    if constexpr (is_letter<Value>)
      return static_cast<Value>(upper_case(*static_cast<char*>(argument)));
    if constexpr (std::is_same_v<Value, Index>) return call.integers(argument).get(0);
    if constexpr (std::is_floating_point_v<Value>) return *static_cast<Value*>(argument);
  }
}

// Fortran expects the lengths of the letters at the end. No routine has more than three.
template <std::size_t... i>
void forward_all(void* routine, void* const* arguments) {
  constexpr std::size_t one = 1;
  using Routine = void (*)(decltype(+arguments[i])..., std::size_t, std::size_t, std::size_t);
  reinterpret_cast<Routine>(routine)(arguments[i]..., one, one, one);
}

template <auto function>
struct Exported;

template <class... Parameters, void (*function)(LapackCall&, Parameters...)>
struct Exported<function> {
  static constexpr std::size_t count = sizeof...(Parameters);
  static_assert((is_letter<Parameters> + ...) <= 3);

  // The function first runs with the router shut, which lets the compiler boil it down to the tests
  // and the host's call. Only a call that needs the router runs it again.
  static void enter(route::Call origin, va_list passed) {
    const Arguments arguments = take(passed, std::make_index_sequence<count + 1>{});
    if (!run(origin, arguments, /*may_route=*/false, Positions{})) run_routed(origin, arguments);
  }

 private:
  using Arguments = std::array<void*, count + 1>;
  using Positions = std::make_index_sequence<count>;

  template <std::size_t... i>
  static Arguments take(va_list passed, std::index_sequence<i...> /*positions*/) {
    return {(void(i), va_arg(passed, void*))...};
  }

  [[gnu::noinline, gnu::cold]] static void run_routed(route::Call origin, Arguments arguments) {
    run(origin, arguments, /*may_route=*/true, Positions{});
  }

  // False if the call is still to do.
  template <std::size_t... i>
  static bool run(route::Call& origin, const Arguments& arguments, bool may_route,
                  std::index_sequence<i...> /*positions*/) {
    LapackCall call(origin, arguments, forward_all<i..., count>, may_route);
    call.set_info(0);
    return [&](const std::remove_cvref_t<Parameters>&... values) {
      function(call, values...);
      if (call.is_forwarded() || call.needs_router()) return call.is_forwarded();
      LapackCall(call).finish((0 + ... + (call.is_bad(&values) ? int{i} + 1 : 0)));
      return true;
    }(read<Parameters>(call, arguments[i])...);
  }
};

}  // namespace ferryblas::netlib

// All of LAPACK's arguments are pointers, which Linux's ABIs pass alike whether or not a function
// is variadic. So one form of wrapper serves any number of them.
#define FERRYBLAS_LAPACK_ROUTINE(name, function)                                                  \
  FERRYBLAS_WRAPPER __attribute__((flatten)) void name##_wrapper(interpose::Caller caller, ...) { \
    static constinit stats::Routine routine;                                                      \
    va_list passed;                                                                               \
    va_start(passed, caller);                                                                     \
    Exported<function>::enter({routine, #name, caller.binding(), caller.binding().scheme, true},  \
                              passed);                                                            \
    va_end(passed);                                                                               \
  }                                                                                               \
  FERRYBLAS_EXPORT_AS(name##_, name##_wrapper, lapack)                                            \
  FERRYBLAS_EXPORT_AS(scipy_##name##_, name##_wrapper, lapack)                                    \
  FERRYBLAS_EXPORT_AS(name##_64_, name##_wrapper, lapack)                                         \
  FERRYBLAS_EXPORT_AS(scipy_##name##_64_, name##_wrapper, lapack)

// Use these in namespace ferryblas::netlib. `stem` is the name without its type's letter, and
// `function` a template on the element type.
#define FERRYBLAS_LAPACK_REAL(stem, function)        \
  FERRYBLAS_LAPACK_ROUTINE(s##stem, function<float>) \
  FERRYBLAS_LAPACK_ROUTINE(d##stem, function<double>)
#define FERRYBLAS_LAPACK_COMPLEX(stem, function)         \
  FERRYBLAS_LAPACK_ROUTINE(c##stem, function<Complex64>) \
  FERRYBLAS_LAPACK_ROUTINE(z##stem, function<Complex128>)
#define FERRYBLAS_LAPACK(stem) \
  FERRYBLAS_LAPACK_REAL(stem, stem) FERRYBLAS_LAPACK_COMPLEX(stem, stem)
