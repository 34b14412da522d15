// The costs of the routines for one triangle, with their transfers.
#pragma once

#include "lapack/cost.h"

namespace ferryblas::lapack::cost {

constexpr SolverCost trtrs(Index n, Index nrhs) {
  return transfer(triangle(n), 0) + solution(n, nrhs, 1) + using_kernels(kernels::triangular);
}

constexpr SolverCost trtri(Index n) {
  return transfer(triangle(n), triangle(n)) + triangular_inverse(n) +
         using_kernels(kernels::triangular);
}

constexpr SolverCost trcon(Index n) {
  return transfer(triangle(n), 0) + estimate(n, 1) + using_kernels(kernels::triangular);
}

}  // namespace ferryblas::lapack::cost
