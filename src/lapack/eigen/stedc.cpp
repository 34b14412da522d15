// All the merges of a level share their launches. A merge's vectors are formed in full, deflated
// ones included, so the shapes of the products are known without waiting for the device.
#include "lapack/eigen/stedc.h"

#include <cassert>
#include <cmath>

namespace ferryblas::lapack {
namespace {

// The arrays of Work in lapack/eigen/stedc.cl. The host gives the first three of the reals, and
// reads the two from `piece_values` on.
constexpr Index real_arrays = 18, piece_values = 2;
constexpr Index integer_arrays = 6;

// Up to this order, a gemm for each half would take longer to launch than to run.
constexpr std::int32_t largest_small_merge = 256;

// Up to this ratio of scales, small values lose only their last digit or two.
constexpr double mildest_grading = 32;

template <class R>
device::GroupKernel stedc_kernel(Job& job, std::string_view name) {
  return job.kernel<R>({"group", "secular", "steqr", "stedc", "stebz"}, name, 64,
                       "-DLEAF=" + std::to_string(largest_leaf));
}

// For each level and each row, the beginning, the middle and the end of the merge around it.
std::vector<std::int32_t> merge_table(const std::vector<Level>& levels, Index n) {
  std::vector<std::int32_t> table(3 * n * levels.size());
  for (Index depth = 0; depth < std::ssize(levels); ++depth) {
    std::int32_t* const column = &table[3 * n * depth];
    for (const auto& [upper, lower] : levels[depth]) {
      for (Index i = upper.begin; i < lower.end; ++i) {
        column[i] = upper.begin;
        column[i + n] = upper.end;
        column[i + 2 * n] = lower.end;
      }
    }
  }
  return table;
}

Index widest(const Level& level, auto width_of) {
  return width_of(std::ranges::max(level, {}, width_of));
}

// What each row is divided by: its block's largest element, or 1 where the block is a leaf.
template <class R>
std::vector<R> block_scales(const Tridiagonal<R>& t, const Level& blocks) {
  std::vector<R> scales(t.order(), 1);
  for (const Merge& block : blocks) {
    if (block.lower.empty()) continue;
    const auto [begin, end] = block.rows();
    R most = std::abs(t.diagonal[begin]);
    for (Index i = begin + 1; i < end; ++i) {
      most = std::max({most, std::abs(t.diagonal[i]), std::abs(t.subdiagonal[i - 1])});
    }
    std::fill(scales.begin() + begin, scales.begin() + end, most);
  }
  return scales;
}

// Three columns: the scaled diagonal, the couplings to its left, and the diagonal that remains when
// each merge has taken a matrix of rank one out.
template <class R>
std::vector<R> scaled_and_torn(const Tridiagonal<R>& t, const std::vector<R>& scales,
                               const std::vector<Level>& levels) {
  const Index n = t.order();
  std::vector<R> columns(3 * n);
  R* const diagonal = columns.data();
  R* const coupling = diagonal + n;
  R* const torn = coupling + n;
  for (const Merge& block : levels.front()) {
    for (Index i = block.upper.begin; i < block.lower.end; ++i) {
      torn[i] = diagonal[i] = t.diagonal[i] / scales[i];
      if (i > block.upper.begin) coupling[i] = t.subdiagonal[i - 1] / scales[i];
    }
  }
  for (const Level& level : levels) {
    for (const Merge& merge : level) {
      if (merge.lower.empty()) continue;
      const Index i = merge.lower.begin;
      torn[i - 1] -= std::abs(coupling[i]);
      torn[i] -= std::abs(coupling[i]);
    }
  }
  return columns;
}

}  // namespace

template <class R>
Stedc<R>::Stedc(Job& job, const Tridiagonal<R>& t, bool with_vectors, double grading)
    : job_(job),
      n_(t.order()),
      levels_(levels_of_merges(uncoupled_blocks(t))),
      merge_table_(job.upload(merge_table(levels_, n_))),
      integers_(job.allocate<std::int32_t>(n_, integer_arrays)),
      reals_(job.allocate<R>(n_, real_arrays)) {
  const std::vector<R> scales = block_scales(t, levels_.front());
  const auto given = job.upload(scaled_and_torn(t, scales, levels_));
  copy<R>(job, given, {reals_.data, given.rows, 1});

  // Each piece has its vectors in its own rows of a matrix, and in the first columns.
  const auto wider_half = [](const Merge& m) { return std::max(m.upper.size(), m.lower.size()); };
  const Index width = with_vectors ? widest(levels_.front(), wider_half) : 0;
  q_ = job.allocate<R>(n_, width);
  auto merged = job.allocate<R>(n_, width);
  const auto u = job.allocate<R>(n_, width);

  launch("solve_leaves", n_, std::ssize(levels_) - 1, q_);
  for (Index depth = std::ssize(levels_) - 1; depth > 0; --depth) {
    find_values(depth);
    if (!with_vectors) continue;
    const Range cols = {0, widest(levels_[depth], [](const Merge& m) { return m.rows().size(); })};
    launch("write_vectors", n_, depth, u);
    multiply_halves(depth, u, merged.col_block(cols));
    std::swap(q_, merged);
  }
  find_values(0);
  if (grading > mildest_grading) {
    const double resolution = std::numeric_limits<R>::epsilon() / grading / n_;
    launch("refine_values", n_, 0, std::max<R>(resolution, std::numeric_limits<R>::min()));
  }

  // The values, and what remains of the couplings within the leaves.
  values_ = job.read(reals_.col_block({piece_values, piece_values + 2}));
  const bool has_converged =
      std::all_of(values_.begin() + n_, values_.end(), [](R coupling) { return coupling == 0; });
  values_.resize(has_converged ? n_ : 0);
  std::ranges::transform(values_, scales, values_.begin(), std::multiplies{});
  places_ = sort_by_selection(values_);
}

template <class R>
void Stedc<R>::form_vectors(Range wanted, const Resident<R>& z) {
  assert(z.rows == n_ && z.cols == wanted.size() && !q_.empty());
  if (wanted.empty()) return;
  const auto places =
      job_.upload(std::vector(places_.begin() + wanted.begin, places_.begin() + wanted.end));
  const auto u = job_.allocate<R>(n_, z.cols);
  launch("write_chosen_vectors", z.cols, 0, places, u);
  multiply_halves(0, u, z);
}

template <class R>
Resident<std::int32_t> Stedc<R>::merges_at(Index depth) const {
  return {merge_table_.data + 3 * n_ * depth, n_, 3, 1, n_};
}

template <class R>
template <class... Arguments>
void Stedc<R>::launch(std::string_view name, Index groups, Index depth,
                      const Arguments&... arguments) {
  job_.launch(stedc_kernel<R>(job_, name), {groups, 1}, reals_, integers_, merges_at(depth),
              arguments...);
}

template <class R>
void Stedc<R>::find_values(Index depth) {
  launch("interleave", ceil_div(n_, stedc_kernel<R>(job_, "interleave").group), depth);
  for (const char* step : {"deflate", "find_roots", "correct_weights", "sort_pairs"}) {
    launch(step, n_, depth);
  }
}

// z = diag(q) u. The merges that make the blocks fill all the columns, and others only their own.
template <class R>
void Stedc<R>::multiply_halves(Index depth, const Resident<R>& u, const Resident<R>& z) {
  Index small_cols = 0;
  for (const Merge& merge : levels_[depth]) {
    const Range cols = {0, depth == 0 ? z.cols : merge.rows().size()};
    if (merge.rows().size() <= largest_small_merge) {
      small_cols = std::max(small_cols, cols.end);
      continue;
    }
    for (const Range rows : {merge.upper, merge.lower}) {
      gemm(job_, 1, q_.block(rows, {0, rows.size()}), u.block(rows, cols), 0, z.block(rows, cols));
    }
  }
  const auto multiply = stedc_kernel<R>(job_, "multiply_small_halves");
  job_.launch(multiply, {ceil_div(n_, multiply.group), small_cols}, merges_at(depth),
              largest_small_merge, std::int32_t{depth == 0}, q_, u, z);
}

template class Stedc<float>;
template class Stedc<double>;

}  // namespace ferryblas::lapack
