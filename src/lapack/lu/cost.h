// The costs of LU and of the routines that use its factors, with their transfers.
#pragma once

#include "lapack/cost.h"

namespace ferryblas::lapack::cost {

// Each column waits for its pivot.
constexpr SolverCost lu(Index m, Index n) {
  const Index k = std::min(m, n);
  return {.factor_terms = k * k * (3 * std::max(m, n) - k) / 6,
          .uploaded = m * n,
          .downloaded = m * n,
          .device_nanoseconds = 4000 * k,
          .kernels = kernels::lu};
}

constexpr SolverCost getrs(Index n, Index nrhs) {
  return transfer(n * n, 0) + solution(n, nrhs, 2) + using_kernels(kernels::lu);
}

constexpr SolverCost gesv(Index n, Index nrhs) { return lu(n, n) + solution(n, nrhs, 2); }

constexpr SolverCost getri(Index n) {
  return transfer(n * n, n * n) + triangular_inverse(n) + substitution(n, n) +
         using_kernels(kernels::lu);
}

constexpr SolverCost gecon(Index n) {
  return transfer(n * n, 0) + estimate(n, 2) + using_kernels(kernels::lu);
}

}  // namespace ferryblas::lapack::cost
