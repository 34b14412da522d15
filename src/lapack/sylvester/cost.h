// The cost of Sylvester's equation.
#pragma once

#include "lapack/cost.h"

namespace ferryblas::lapack::cost {

// A host's trsyl makes dot products on one thread, half of them across columns, and its trsyl3
// multiplies blocks. Our updates read a factor from the cache for each term.
constexpr SolverCost sylvester(Index m, Index n, bool is_blocked) {
  const Index terms = m * n * (m + n) / 2;
  return {.product_terms = is_blocked ? terms : 0,
          .serial_host_reads = is_blocked ? 100 * m * n : terms + 20 * m * n,
          .device_reads = terms / 2,
          .device_nanoseconds = 8000 * (m + n) + 400'000,
          .kernels = kernels::sylvester};
}

constexpr SolverCost trsyl(Index m, Index n, bool is_blocked) {
  return transfer(triangle(m) + triangle(n) + m * n, m * n) + sylvester(m, n, is_blocked);
}

}  // namespace ferryblas::lapack::cost
