// The host's LAPACK, for a driver that leaves a small part of its work to it.
#pragma once

#include <array>
#include <bit>
#include <functional>
#include <string>

#include "lapack/arguments.h"
#include "runtime/calling_host.h"

namespace ferryblas::lapack {

// Calls a Fortran routine with `count` addresses. Fortran expects the length of each letter among
// them at the end.
template <std::size_t count, std::size_t letters>
void call_fortran(void* routine, void* const* arguments) {
  [&]<std::size_t... i, std::size_t... l>(std::index_sequence<i...>, std::index_sequence<l...>) {
    using Routine = void (*)(decltype(+arguments[i])..., decltype(l)...);
    reinterpret_cast<Routine>(routine)(arguments[i]..., (void(l), std::size_t{1})...);
  }
  (std::make_index_sequence<count>{}, std::make_index_sequence<letters>{});
}

struct HostLapack {
  std::function<void*(const std::string&)> find;  // a routine such as "dhseqr", or null
  bool has_wide_integers;

  // Takes LAPACK's arguments up to info, and returns that. Letters are char, integers are Index,
  // and these and real numbers go by value. The job may be held meanwhile. Throws if the host lacks
  // it.
  template <class... Arguments>
  Index operator()(const std::string& name, Arguments... arguments) const {
    void* const routine = find(name);
    if (routine == nullptr) throw Error("this call needs " + name + " of a host LAPACK");
    Index info = 0;
    const std::array<void*, sizeof...(Arguments) + 1> passed{address_of(arguments)..., &info};
    const runtime::CallingHost calling;
    call_fortran<sizeof...(Arguments) + 1, (0 + ... + std::is_same_v<Arguments, char>)>(
        routine, passed.data());
    return Integers{&info, has_wide_integers}.get(0);
  }

 private:
  template <class Argument>
  static void* address_of(Argument& argument) {
    if constexpr (std::is_pointer_v<Argument>) {
      return const_cast<void*>(static_cast<const void*>(argument));
    } else if constexpr (std::is_same_v<Argument, Integers>) {
      return argument.data;
    } else {
      // A host with 32-bit integers reads the first half of an Index.
      static_assert(std::endian::native == std::endian::little);
      static_assert(std::is_same_v<Argument, Index> || std::is_same_v<Argument, char> ||
                    std::is_floating_point_v<Argument>);
      return &argument;
    }
  }
};

}  // namespace ferryblas::lapack
