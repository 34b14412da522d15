// Exports a routine's function under all its names. The function takes a LapackCall, and then
// LAPACK's arguments up to, but without, info:
//
//   an integer, a real number or a letter    In<Index>, In<Real<T>>, In<Uplo> or In<char>
//   an array, or a number that is written    T*, const T*, Real<T>* or Integers
//   a number that may be absent, as in a query   const Real<T>*, or In<> of that or of Integers
//   a function of the caller's               Callback<const T*, ...>
//
// Letters arrive in upper case.
#pragma once

#include <cstdarg>
#include <utility>

#include "interpose/binding.h"
#include "netlib/lapack/call.h"
#include "stats/named_routine.h"

namespace ferryblas::netlib {

// A function that returns a Fortran LOGICAL, as `select` does. Call it only outside a
// dispatch: it needs the caller's own thread, and SciPy's may leave by longjmp.
template <class... Arguments>
class Callback {
 public:
  explicit Callback(void* address) : function_(reinterpret_cast<Function>(address)) {}

  bool operator()(Arguments... arguments) const { return function_(arguments...) != 0; }

 private:
  using Function = std::int32_t (*)(Arguments...);  // a wider LOGICAL has the same low half
  Function function_;
};

template <class Value>
inline constexpr bool is_letter = sizeof(Value) == 1;

template <class Value>
inline constexpr bool is_callback = false;
template <class... Arguments>
inline constexpr bool is_callback<Callback<Arguments...>> = true;

template <class Parameter, class Value = std::remove_cvref_t<Parameter>>
Value read(const LapackCall& call, void* argument) {
  if constexpr (std::is_pointer_v<Value> || is_callback<Value>) {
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

template <auto function, bool has_info>
struct Exported;

template <class... Parameters, void (*function)(LapackCall&, Parameters...), bool has_info>
struct Exported<function, has_info> {
  static constexpr std::size_t count = sizeof...(Parameters);
  static constexpr std::size_t letters = (0 + ... + is_letter<Parameters>);

  // The function first runs with no notes and no router, which lets the compiler boil it down to
  // the tests and the host's call. It runs again unless that has taken the call.
  static void enter(route::Call origin, va_list passed) {
    Index unread_info = 0;
    Arguments arguments = take(passed, std::make_index_sequence<count + has_info>{});
    if constexpr (!has_info) arguments.back() = &unread_info;
    LapackCall call(origin, arguments, forward, nullptr);
    with_values(call, arguments, Positions{},
                [&](const auto&... values) { function(call, values...); });
    if (!call.is_forwarded()) run_again(origin, arguments);
  }

 private:
  using Arguments = std::array<void*, count + 1>;
  using Positions = std::make_index_sequence<count>;
  static constexpr LapackCall::Forward forward = lapack::call_fortran<count + has_info, letters>;

  template <std::size_t... i>
  static Arguments take(va_list passed, std::index_sequence<i...> /*positions*/) {
    return {(void(i), va_arg(passed, void*))...};
  }

  template <std::size_t... i>
  static void with_values(const LapackCall& call, const Arguments& arguments,
                          std::index_sequence<i...> /*positions*/, const auto& use) {
    use(read<Parameters>(call, arguments[i])...);
  }

  [[gnu::noinline, gnu::cold]] static void run_again(route::Call origin, Arguments arguments) {
    std::array<LapackCall::Workspace, count> workspaces;
    LapackCall::Notes notes{{}, workspaces};
    LapackCall call(origin, arguments, forward, &notes);
    with_values(call, arguments, Positions{}, [&](const auto&... values) {
      const std::array<const void*, count> addresses{&values...};
      notes.values = addresses;
      function(call, values...);
      call.finish();
    });
  }
};

}  // namespace ferryblas::netlib

// All of LAPACK's arguments are pointers, which Linux's ABIs pass alike whether or not a function
// is variadic. So one form of wrapper serves any number of them.
#define FERRYBLAS_ROUTINE(name, function, has_info)                                               \
  FERRYBLAS_WRAPPER __attribute__((flatten)) void name##_wrapper(interpose::Caller caller, ...) { \
    stats::Routine& routine = stats::routine_named<#name>;                                        \
    va_list passed;                                                                               \
    va_start(passed, caller);                                                                     \
    Exported<function, has_info>::enter(                                                          \
        {routine, #name, caller.binding(), caller.binding().scheme, true}, passed);               \
    va_end(passed);                                                                               \
  }                                                                                               \
  FERRYBLAS_EXPORT_AS(name##_, name##_wrapper, lapack)                                            \
  FERRYBLAS_EXPORT_AS(scipy_##name##_, name##_wrapper, lapack)                                    \
  FERRYBLAS_EXPORT_AS(name##_64_, name##_wrapper, lapack)                                         \
  FERRYBLAS_EXPORT_AS(scipy_##name##_64_, name##_wrapper, lapack)

#define FERRYBLAS_LAPACK_ROUTINE(name, function) FERRYBLAS_ROUTINE(name, function, true)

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
