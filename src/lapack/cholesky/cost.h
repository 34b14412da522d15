// The costs of Cholesky and of the routines that use its factor, with their transfers.
#pragma once

#include "lapack/cost.h"

namespace ferryblas::lapack::cost {

constexpr SolverCost cholesky(Index n) {
  return {.factor_terms = n * n * n / 6,
          .uploaded = triangle(n),
          .downloaded = triangle(n),
          .device_nanoseconds = 1200 * n,
          .kernels = kernels::cholesky};
}

constexpr SolverCost potrs(Index n, Index nrhs) {
  return transfer(triangle(n), 0) + solution(n, nrhs, 2) + using_kernels(kernels::cholesky);
}

constexpr SolverCost posv(Index n, Index nrhs) { return cholesky(n) + solution(n, nrhs, 2); }

// The device multiplies the inverse factors' zeros too.
constexpr SolverCost potri(Index n) {
  const SolverCost product{.factor_terms = n * n * n / 6, .extra_device_terms = n * n * n / 3};
  return transfer(triangle(n), triangle(n)) + triangular_inverse(n) + product +
         using_kernels(kernels::cholesky);
}

constexpr SolverCost pocon(Index n) {
  return transfer(triangle(n), 0) + estimate(n, 2) + using_kernels(kernels::cholesky);
}

}  // namespace ferryblas::lapack::cost
