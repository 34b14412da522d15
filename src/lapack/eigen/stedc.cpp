// All the merges of a level share their launches, and the host never waits: a merge's vectors are
// formed in full, deflated ones included, so the shapes of the products are known beforehand.
#include "lapack/eigen/stedc.h"

#include <bit>
#include <cassert>

#include "resident/blas.h"

namespace ferryblas::lapack {
namespace {

using namespace resident;

// The arrays of Work in lapack/eigen/stedc.cl.
constexpr Index real_arrays = 16;
constexpr Index integer_arrays = 4;

// Up to this order, a gemm for each piece would take longer to launch than to run.
constexpr Index largest_small_merge = 256;

template <class R>
device::GroupKernel kernel(Job& job, std::string_view name) {
  return job.kernel<R>({"group", "stedc"}, name, 64);
}

// z = diag(q) u. Each piece has its vectors in its own rows of a matrix, and in the first columns.
template <class R>
void multiply_pieces(Job& job, std::int32_t merges, const Resident<R>& q, const Resident<R>& u,
                     const Resident<R>& z) {
  const Index n = z.rows, halves = Index{2} * merges;
  if (ceil_div(n, merges) <= largest_small_merge) {
    const auto multiply = kernel<R>(job, "multiply_pieces");
    return job.launch(multiply, {ceil_div(n, multiply.group), z.cols}, merges, q, u, z);
  }
  const auto piece = [&](Index i, Index of) { return Range{i * n / of, (i + 1) * n / of}; };
  for (Index i = 0; i < halves; ++i) {
    const Range rows = piece(i, halves), cols = {0, std::min(piece(i / 2, merges).size(), z.cols)};
    gemm(job, 1, q.block(rows, {0, rows.size()}), u.block(rows, cols), 0, z.block(rows, cols));
  }
}

}  // namespace

template <class R>
void stedc(Job& job, const Resident<R>& d, const Resident<R>& e, Range wanted,
           const Resident<R>& z) {
  const Index n = d.rows;
  assert(n > 0 && e.rows == n - 1 && z.rows == n && z.cols == wanted.size());
  const auto reals = job.allocate<R>(n, real_arrays);
  const auto integers = job.allocate<std::int32_t>(n, integer_arrays);
  const auto with_items = [&](std::string_view name, Index items, const auto&... arguments) {
    const auto step = kernel<R>(job, name);
    job.launch(step, {ceil_div(items, step.group), 1}, reals, integers, arguments...);
  };
  const auto with_groups = [&](std::string_view name, const auto&... arguments) {
    job.launch(kernel<R>(job, name), {n, 1}, reals, integers, arguments...);
  };

  const Index widest_piece = wanted.empty() ? 0 : ceil_div(n, 2);
  auto q = job.allocate<R>(n, widest_piece), merged = job.allocate<R>(n, widest_piece);
  const auto u = job.allocate<R>(n, std::max(widest_piece, z.cols));
  with_items("tear", n, d, e);
  if (!wanted.empty()) fill(job, 1, 1, q.col_block({0, 1}));

  for (std::int32_t merges = std::bit_ceil<std::size_t>(ceil_div(n, 2)); merges > 0; merges /= 2) {
    const bool is_last = merges == 1;
    const Range cols = {0, is_last ? z.cols : std::min(ceil_div(n, merges), widest_piece)};
    const std::int32_t skipped = is_last ? wanted.begin : 0;
    with_items("interleave", n, merges, d);
    with_items("deflate", merges, merges);
    with_groups("find_roots", merges);
    with_groups("correct_weights", merges);
    with_groups("form_vectors", merges, d, u.col_block(cols), skipped);
    multiply_pieces<R>(job, merges, q, u, is_last ? z : merged.col_block(cols));
    std::swap(q, merged);
  }
}

#define INSTANTIATE(R) \
  template void stedc(Job&, const Resident<R>&, const Resident<R>&, Range, const Resident<R>&);
INSTANTIATE(float)
INSTANTIATE(double)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
