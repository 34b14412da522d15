// The costs of QR with column pivoting.
#pragma once

#include "lapack/qr/cost.h"

namespace ferryblas::lapack::cost {

// For each column a host reads what remains of the matrix, and does the other half of the work in
// products. The device reads it twice and writes it. One work-group passes over the pivot five
// times, and another over each later column three times, which bounds the time of a tall matrix.
constexpr SolverCost pivoted_qr(Index m, Index n) {
  const Index k = std::min(m, n), remaining = k * k * (3 * std::max(m, n) - k) / 6;
  return {.factor_terms = remaining,
          .host_reads = remaining / 2,  // part of it comes from the cache
          .device_reads = 4 * remaining,
          .device_nanoseconds = k * (16'000 + 5 * m) + 200'000,
          .kernels = kernels::qr | kernels::pivoted_qr};
}

// Rounding decides between columns of equal length, and among those beyond the rank.
constexpr SolverCost geqp3(Index m, Index n) {
  return transfer(m * n, m * n) + pivoted_qr(m, n) + SolverCost{.has_free_results = true};
}

// The rank is not known yet, and is taken to be full. The host estimates it on either route.
constexpr SolverCost gelsy(Index m, Index n, Index columns) {
  const Index k = std::min(m, n), both = m * n + std::max(m, n) * columns;
  return transfer(both, both + k * k) + pivoted_qr(m, n) + reflection(m, columns, k) +
         substitution(k, columns) + SolverCost{.device_nanoseconds = 4 * k * k};
}

}  // namespace ferryblas::lapack::cost
