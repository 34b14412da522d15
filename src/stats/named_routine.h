// The record of a routine that has several ways in.
#pragma once

#include <algorithm>

#include "stats/routine.h"

namespace ferryblas::stats {

template <std::size_t size>
struct Name {
  // NOLINTNEXTLINE(google-explicit-constructor, modernize-avoid-c-arrays)
  consteval Name(const char (&text)[size]) { std::copy_n(text, size, letters.begin()); }

  std::array<char, size> letters{};
};

template <Name name>
inline constinit Routine routine_named;

}  // namespace ferryblas::stats
