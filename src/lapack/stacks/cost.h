// The costs of whole stacks, against a host that copies and solves one member at a time.
#pragma once

#include "lapack/cost.h"
#include "lapack/stacks/drivers.h"

namespace ferryblas::lapack::cost {

// Of members of order n, each with so many multiply-adds and elements that go up and come back.
// The host's calls are too short for threads. A team of ours waits for memory at each of its terms.
constexpr SolverCost stack(Index count, Index n, Index terms, Index up, Index down) {
  return {.product_terms = count * terms,
          .serial_host_reads = count * (40 + 40 * n + 2 * (up + down) + terms / 9),
          .uploaded = count * up,
          .downloaded = count * down,
          .device_reads = 2 * count * terms,
          .device_nanoseconds = 100'000 + 2000 * n + 200 * terms / team_size(std::max(up, down)),
          .kernels = kernels::stacks};
}

// With no right-hand side, it is that of the determinants.
constexpr SolverCost stacked_solve(Index count, Index n, Index nrhs, bool b_is_identity = false) {
  return stack(count, n, n * n * (n + 3 * nrhs) / 3, n * (b_is_identity ? n : n + nrhs), n * nrhs);
}

constexpr SolverCost stacked_cholesky(Index count, Index n) {
  return stack(count, n, n * n * n / 6, n * n, n * n);
}

}  // namespace ferryblas::lapack::cost
