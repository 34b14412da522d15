// Calls a CBLAS function with arguments that are all addresses, as Fortran's are, by way of its
// prototype in our cblas.h.
#pragma once

#include <cstring>
#include <type_traits>
#include <utility>

namespace conformance {

using Thunk = void (*)(void* function, void* const* arguments, void* result);

template <class Parameter>
Parameter argument_at(void* address) {
  if constexpr (std::is_pointer_v<Parameter>) {
    return static_cast<Parameter>(address);
  } else {
    Parameter value;
    std::memcpy(&value, address, sizeof value);
    return value;
  }
}

template <class Function>
struct ThunkFor;

template <class Result, class... Parameters>
struct ThunkFor<Result(Parameters...)> {
  static void call(void* function, void* const* arguments, void* result) {
    const auto invoke = [&]<std::size_t... i>(std::index_sequence<i...>) {
      return reinterpret_cast<Result (*)(Parameters...)>(function)(
          argument_at<Parameters>(arguments[i])...);
    };
    if constexpr (std::is_void_v<Result>) {
      invoke(std::index_sequence_for<Parameters...>{});
    } else {
      const Result value = invoke(std::index_sequence_for<Parameters...>{});
      std::memcpy(result, &value, sizeof value);
    }
  }
};

}  // namespace conformance
