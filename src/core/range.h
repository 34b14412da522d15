// Half-open ranges of indices, and the arithmetic of cutting them up.
#pragma once

#include <algorithm>

#include "core/scalar.h"

namespace ferryblas {

constexpr Index ceil_div(Index x, Index unit) { return (x + unit - 1) / unit; }
constexpr Index round_up(Index x, Index unit) { return ceil_div(x, unit) * unit; }
constexpr Index round_down(Index x, Index unit) { return x / unit * unit; }

struct Range {
  Index begin = 0;
  Index end = 0;

  constexpr Index size() const { return end - begin; }
  constexpr bool empty() const { return end <= begin; }
  constexpr bool contains(Index i) const { return begin <= i && i < end; }
  constexpr Range shifted(Index by) const { return {begin + by, end + by}; }

  // The part inside `bounds`. If there is none, it is empty and still lies within them.
  constexpr Range within(Range bounds) const {
    const Index first = std::clamp(begin, bounds.begin, bounds.end);
    return {first, std::clamp(end, first, bounds.end)};
  }

  friend constexpr bool operator==(Range, Range) = default;
};

// Calls `visit` on consecutive pieces of `whole`, all but the last `width` long.
template <class Visit>
void for_each_piece(Range whole, Index width, Visit&& visit) {
  for (Index at = whole.begin; at < whole.end; at += width) {
    visit(Range{at, std::min(at + width, whole.end)});
  }
}

}  // namespace ferryblas
