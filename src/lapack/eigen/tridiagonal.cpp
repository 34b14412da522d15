#include "lapack/eigen/tridiagonal.h"

#include <cmath>
#include <limits>
#include <numeric>
#include <set>

namespace ferryblas::lapack {

template <class R>
std::vector<Range> uncoupled_blocks(const Tridiagonal<R>& t) {
  const auto& [d, e] = t;
  const Index n = t.order();
  // The QL iteration splits a small matrix itself, and sorts its values only once.
  if (n <= largest_leaf) return {{0, n}};

  constexpr R roundoff = std::numeric_limits<R>::epsilon() / 2;
  std::vector<Range> blocks = {{0, 1}};
  for (Index i = 1; i < n; ++i) {
    const R negligible = roundoff * std::sqrt(std::abs(d[i - 1])) * std::sqrt(std::abs(d[i]));
    if (std::abs(e[i - 1]) <= negligible) blocks.push_back({i, i});
    ++blocks.back().end;
  }
  return blocks;
}

std::vector<Level> levels_of_merges(const std::vector<Range>& blocks) {
  // All pieces of a block are halved for as long as its largest one is no leaf.
  struct Piece {
    Range rows;
    Index largest_of_block;
  };
  std::vector<Piece> pieces;
  pieces.reserve(blocks.size());
  for (const Range block : blocks) pieces.push_back({block, block.size()});

  std::vector<Level> levels;
  const auto is_divided = [](const Piece& piece) { return piece.largest_of_block > largest_leaf; };
  do {
    Level& level = levels.emplace_back();
    std::vector<Piece> halves;
    for (const Piece& piece : pieces) {
      const auto [begin, end] = piece.rows;
      const Index middle = is_divided(piece) ? std::midpoint(begin, end) : end;
      level.push_back({{begin, middle}, {middle, end}});
      for (const Range half : {level.back().upper, level.back().lower}) {
        if (!half.empty()) halves.push_back({half, ceil_div(piece.largest_of_block, 2)});
      }
    }
    pieces = std::move(halves);
  } while (std::ranges::any_of(pieces, is_divided));
  return levels;
}

template <class R>
std::vector<std::int32_t> sort_by_selection(std::vector<R>& values) {
  std::vector<std::int32_t> origins(values.size());
  std::iota(origins.begin(), origins.end(), 0);
  if (std::ranges::is_sorted(values)) return origins;

  // Each step swaps the first of the least values that remain to the front.
  std::set<std::pair<R, Index>> remaining;
  for (Index i = 0; i < std::ssize(values); ++i) remaining.emplace(values[i], i);
  for (Index front = 0; !remaining.empty(); ++front) {
    const Index least = remaining.extract(remaining.begin()).value().second;
    if (least == front) continue;
    remaining.erase({values[front], front});
    remaining.emplace(values[front], least);
    std::swap(values[front], values[least]);
    std::swap(origins[front], origins[least]);
  }
  return origins;
}

#define INSTANTIATE(R)                                                 \
  template std::vector<Range> uncoupled_blocks(const Tridiagonal<R>&); \
  template std::vector<std::int32_t> sort_by_selection(std::vector<R>&);
INSTANTIATE(float)
INSTANTIATE(double)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
