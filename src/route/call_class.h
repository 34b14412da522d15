// Keys under which similar calls share what has been learnt.
#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>

#include "core/scalar.h"

namespace ferryblas::route {

// Two steps for each doubling.
constexpr std::uint64_t size_class(Index extent) {
  const auto bits = static_cast<std::uint64_t>(extent);
  const std::uint64_t octave = std::bit_width(bits);
  return octave < 2 ? octave : 2 * octave + (bits >> (octave - 2) & 1);
}

constexpr std::uint64_t mixed(std::initializer_list<std::uint64_t> parts) {
  std::uint64_t key = 0;
  for (const std::uint64_t part : parts) key = std::rotl((key ^ part) * 0xff51'afd7'ed55'8ccd, 29);
  return key;
}

}  // namespace ferryblas::route
