// The costs of the reduction to Hessenberg form, for `active` of n rows and columns.
#pragma once

#include "lapack/qr/cost.h"

namespace ferryblas::lapack::cost {

// Both routes read what remains of the matrix for each column.
constexpr SolverCost hessenberg(Index n, Index active) {
  const Index remaining = active * active * active / 3;
  return {.factor_terms = remaining + n * active * active,
          .host_reads = remaining / 2,  // part of it comes from the cache
          .device_reads = remaining + n * active * active / 8,
          .device_nanoseconds = 30'000 * active + 300'000,
          .kernels = kernels::hessenberg};
}

// The order of the eigenvalues that a caller finds next can turn on the last digit of this result.
constexpr SolverCost gehrd(Index n, Index active) {
  return transfer(n * n, n * n) + hessenberg(n, active) + SolverCost{.has_free_results = true};
}

constexpr SolverCost orghr(Index n, Index active) {
  return transfer(triangle(active), n * n) + forming_q(active, active, active);
}

}  // namespace ferryblas::lapack::cost
