// How the arguments and results of our routines travel in the C and Fortran interfaces.
#pragma once

#include <optional>
#include <tuple>

#include "netlib/level1.h"
#include "netlib/list.h"

namespace ferryblas::netlib {

// CBLAS. Int is the caller's integer type.
template <class Int, class Value>
struct ByValue {
  using Type = Value;
  static Value read(Type value) { return value; }
};
template <class Int>
struct ByValue<Int, Index> {
  using Type = Int;
  static Index read(Type value) { return value; }
};
template <class Int, class Part>
struct ByValue<Int, std::complex<Part>> {
  using Type = const std::complex<Part>*;
  static std::complex<Part> read(Type value) { return *value; }
};
template <class Int, class Flag>
requires std::is_enum_v<Flag>
struct ByValue<Int, Flag> {
  using Type = int;
  static Flag read(Type number) { return flag_from_number<Flag>(number); }
};
template <class Int, class Value>
struct ByValue<Int, List<Value>> {
  using Type = const typename ByValue<Int, Value>::Type*;
  static List<Value> read(Type entries) {
    return {entries, [](const void* data, Index i) {
              return ByValue<Int, Value>::read(static_cast<Type>(data)[i]);
            }};
  }
};

// Fortran. The lengths of its characters follow the last argument, and are not needed.
template <class Int, class Value>
struct ByReference {
  using Type = const std::conditional_t<std::is_same_v<Value, Index>, Int, Value>*;
  static Value read(Type value) { return *value; }
};
template <class Int, class Element>
struct ByReference<Int, Element*> : ByValue<Int, Element*> {};
template <class Int, class Flag>
requires std::is_enum_v<Flag>
struct ByReference<Int, Flag> {
  using Type = const char*;
  static Flag read(Type letter) { return static_cast<Flag>(upper_case(*letter)); }
};
template <class Int, class Value>
struct ByReference<Int, List<Value>> {
  using Type = typename ByReference<Int, Value>::Type;
  static List<Value> read(Type entries) {
    return {entries, [](const void* data, Index i) {
              return ByReference<Int, Value>::read(static_cast<Type>(data) + i);
            }};
  }
};

template <template <class, class> class Convention, class Int, class Function>
struct Signature;

template <template <class, class> class Convention, class Int, class Returned, class... Values>
struct Signature<Convention, Int, Returned (*const)(Call&, Values...)> {
  static constexpr bool is_fortran = std::is_pointer_v<typename Convention<Int, Index>::Type>;
  using Result = std::conditional_t<std::is_same_v<Returned, Position>,
                                    std::conditional_t<is_fortran, Index, std::size_t>, Returned>;
  template <std::size_t i>
  using Parameter = Convention<Int, std::tuple_element_t<i, std::tuple<Values...>>>;
};

// A call from its entry to its return. One that is never routed still gets its line in the log.
struct Entry : Call {
  ~Entry() noexcept(false) {
    if (!is_routed) stats::log_settled_call(name);
  }
};

template <auto function, class... Values>
[[gnu::flatten, gnu::noinline]] auto run_routine(Call& call, Values... values) {
  return function(call, values...);
}

// Calls another library's function of our wrapper's type. Fortran expects the lengths of the
// letters after the arguments, and no routine has more than four letters.
template <class Result, bool is_fortran, class... Arguments>
Result call_entry(void* entry, Arguments... arguments) {
  if constexpr (is_fortran) {
    constexpr std::size_t one = 1;
    return call_entry<Result, false>(entry, arguments..., one, one, one, one);
  } else {
    return reinterpret_cast<Result (*)(Arguments...)>(entry)(arguments...);
  }
}

// For a caller whose own library is the host. That gets whatever the routine leaves undone.
template <auto function, class Result, class... Values>
[[gnu::noinline, gnu::cold]] Result run_beside_own(Call& call, auto call_next, Values... values) {
  std::optional<std::conditional_t<std::is_void_v<Result>, bool, Result>> theirs;
  const auto as_it_came = [&] {
    if constexpr (std::is_void_v<Result>) {
      call_next(call.binding.next);
    } else {
      theirs = call_next(call.binding.next);
    }
  };
  const Task task(as_it_came);
  call.as_it_came = &task;
  if constexpr (std::is_void_v<Result>) {
    run_routine<function>(call, values...);
    call.as_it_came = nullptr;
    if (!call.is_routed) as_it_came();
  } else {
    const auto ours = static_cast<Result>(run_routine<function>(call, values...));
    call.as_it_came = nullptr;
    if (!call.is_routed) as_it_came();
    return theirs.value_or(ours);
  }
}

// call_next(entry) makes the caller's very call of another function.
template <auto function, class Result, class... Values>
Result run_or_hand_back(Call& call, auto call_next, Values... values) {
  if (call.binding.own_routine() != nullptr) {
    return run_beside_own<function, Result>(call, call_next, values...);
  }
  if constexpr (std::is_void_v<Result>) {
    run_routine<function>(call, values...);
    if (call.is_handed_back) call_next(call.binding.next);
  } else {
    return static_cast<Result>(run_routine<function>(call, values...));  // none has a bad argument
  }
}

template <auto function, class... Values>
[[gnu::flatten]] Findings dry_run(stats::Routine& routine, interpose::Binding& binding,
                                  Values... values) {
  Call call{{routine, nullptr, binding, {}, false}, true};
  function(call, values...);
  return call.findings;
}

// Whether the binding's direct entry may take the call with its arguments as they came.
inline bool goes_direct(const interpose::Binding& binding, Findings found) {
  return found.passes_as_it_came ||
         (found.is_small && binding.is_served_by_own.load(std::memory_order_relaxed));
}

}  // namespace ferryblas::netlib
