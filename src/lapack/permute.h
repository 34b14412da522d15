// Permutations that the host knows, applied to device matrices.
#pragma once

#include <numeric>

#include "lapack/device_matrices.h"

namespace ferryblas::lapack {

// For each place, the place that its row or column comes from. They count from 0.
using Permutation = std::vector<std::int32_t>;

inline Permutation unpermuted(Index n) {
  Permutation origins(n);
  std::iota(origins.begin(), origins.end(), 0);
  return origins;
}

inline Permutation inverse(const Permutation& origins) {
  Permutation places(origins.size());
  for (Index i = 0; i < std::ssize(origins); ++i) places[origins[i]] = i;
  return places;
}

// Row i of `to` is row origins[i] of `from`, which it does not overlap. For columns, transpose
// both.
template <class T>
void gather_rows(Job& job, const Resident<T>& from, const Permutation& origins,
                 const Resident<T>& to) {
  const auto kernel = job.kernel<T>({"permute"}, "gather_rows");
  const std::int32_t lies_by_rows = !to.is_column_major();
  const Resident<T> lines = lies_by_rows != 0 ? to.transposed() : to;
  job.launch(kernel, {ceil_div(lines.rows, kernel.group) * lines.cols, 1}, from,
             job.upload(origins), to, lies_by_rows);
}

}  // namespace ferryblas::lapack
