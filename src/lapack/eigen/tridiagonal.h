// A real symmetric tridiagonal matrix on the host, and how LAPACK's stedc divides it.
#pragma once

#include <vector>

#include "core/range.h"

namespace ferryblas::lapack {

template <class R>
struct Tridiagonal {
  std::vector<R> diagonal;
  std::vector<R> subdiagonal;

  Index order() const { return std::ssize(diagonal); }
};

// LAPACK's SMLSIZ: a piece up to this order is solved by QL iteration.
inline constexpr Index largest_leaf = 25;

// The rows of the independent problems, which lie between negligible couplings.
template <class R>
std::vector<Range> uncoupled_blocks(const Tridiagonal<R>& t);

// Two neighbouring pieces that become one. A leaf that only waits for its turn has no lower half.
struct Merge {
  Range upper, lower;

  Range rows() const { return {upper.begin, lower.end}; }
};

// Merges that cover all rows, in order.
using Level = std::vector<Merge>;

// The blocks' trees of halves, side by side. The first level makes the blocks, and the halves of
// the last one are the leaves.
std::vector<Level> levels_of_merges(const std::vector<Range>& blocks);

// Sorts `values`, and returns where each came from. Equal ones end in the order that LAPACK's
// selection sort leaves them in.
template <class R>
std::vector<std::int32_t> sort_by_selection(std::vector<R>& values);

}  // namespace ferryblas::lapack
