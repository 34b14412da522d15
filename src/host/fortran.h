// Calling a Fortran routine with C++ values.
#pragma once

#include <bit>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace ferryblas::host {

// So the address of an Index serves a library with 32-bit integers as well as one with 64.
static_assert(std::endian::native == std::endian::little);

template <class Argument>
const void* by_reference(const Argument& argument) {
  if constexpr (std::is_pointer_v<Argument>) {
    return argument;
  } else {
    return &argument;
  }
}

// Arguments of one byte are characters, whose lengths Fortran expects at the end.
template <class Result = void, class... Arguments>
[[gnu::always_inline]] inline Result call_fortran(void* routine, Arguments... arguments) {
  constexpr std::size_t characters = ((alignof(Arguments) == 1) + ...);
  return [&]<std::size_t... each>(std::index_sequence<each...>) {
    using Routine = Result (*)(decltype(by_reference(arguments))..., decltype(each)...);
    return reinterpret_cast<Routine>(routine)(by_reference(arguments)..., (each * 0 + 1)...);
  }
  (std::make_index_sequence<characters>{});
}

}  // namespace ferryblas::host
