// Keys under which similar calls share what has been learnt.
#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>

#include "route/call.h"

namespace ferryblas::route {

// Two steps for each doubling.
constexpr std::uint64_t size_class(Index extent) {
  const auto bits = static_cast<std::uint64_t>(extent);
  const std::uint64_t octave = std::bit_width(bits);
  return octave < 2 ? octave : 2 * octave + (bits >> (octave - 2) & 1);
}

// Calls with the same traits and about the same shape have the same key.
constexpr std::uint64_t class_key(std::initializer_list<std::uint64_t> traits, Shape shape) {
  std::uint64_t key = 0;
  const auto mix = [&](std::uint64_t part) {
    key = std::rotl((key ^ part) * 0xff51'afd7'ed55'8ccd, 29);
  };
  for (const std::uint64_t trait : traits) mix(trait);
  for (const Index extent : {shape.m, shape.n, shape.k}) mix(size_class(extent));
  return key;
}

}  // namespace ferryblas::route
