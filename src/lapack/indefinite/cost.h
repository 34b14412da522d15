// The costs of indefinite systems.
#pragma once

#include "lapack/cost.h"

namespace ferryblas::lapack::cost {

// Either route reads a panel of about 64 columns for each column. The device's three launches for
// that wait for each other, and it passes over the rest of the matrix once a panel.
constexpr SolverCost sytrf(Index n) {
  const SolverCost work{.factor_terms = n * n * n / 6,
                        .host_reads = 32 * triangle(n),
                        .device_reads = n * n * n / 180,
                        .device_nanoseconds = 28'000 * n + 200'000,
                        .kernels = kernels::indefinite};
  return transfer(triangle(n), triangle(n)) + work;
}

// One work-item takes a column through all the exchanges.
constexpr SolverCost separating_factors(Index n) {
  return {.device_reads = 20 * triangle(n),
          .device_nanoseconds = 1500 * n + 200'000,
          .kernels = kernels::indefinite};
}

constexpr SolverCost sysv(Index n, Index columns) {
  return columns == 0 ? sytrf(n) : sytrf(n) + separating_factors(n) + solution(n, columns, 2);
}

constexpr SolverCost sytrs(Index n, Index columns) {
  return transfer(triangle(n), 0) + separating_factors(n) + solution(n, columns, 2);
}

// LAPACK's has no blocks: it multiplies what it has inverted so far by each column.
constexpr SolverCost sytri(Index n) {
  const SolverCost work{.product_terms = n * n * n / 3,
                        .host_reads = n * n * n / 12,
                        .extra_device_terms = 2 * n * n * n / 3,
                        .device_nanoseconds = 400 * n};
  return transfer(triangle(n), triangle(n)) + separating_factors(n) + work;
}

constexpr SolverCost sycon(Index n) {
  return transfer(triangle(n), 0) + separating_factors(n) + estimate(n, 2);
}

}  // namespace ferryblas::lapack::cost
