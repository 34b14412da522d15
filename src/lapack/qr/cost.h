// The costs of QR, and of products with its Q.
#pragma once

#include "lapack/cost.h"

namespace ferryblas::lapack::cost {

// A host works in blocks of 32 and we in blocks of 128, and each passes over the rest of the matrix
// a few times. Our panels take several products each, but the last of a square goes by columns.
constexpr SolverCost qr(Index m, Index n) {
  const Index k = std::min(m, n);
  return {.factor_terms = k * k * (3 * std::max(m, n) - k) / 3,
          .host_reads = m * k * (std::min<Index>(k, 32) / 2 + n / 20),
          .extra_device_terms = 7 * m * k * std::min<Index>(k, 128),
          .device_reads = m * k * (30 + n / 64),
          .device_nanoseconds = 4000 * (k + std::min<Index>(k, 128)),
          .kernels = kernels::qr};
}

// k reflectors on an m x n matrix. Our blocks are wide, and so are their triangular factors.
constexpr SolverCost reflection(Index m, Index n, Index k) {
  return {.factor_terms = n * k * (2 * m - k),
          .host_reads = m * k * (std::min<Index>(k, 32) / 4 + n / 20),
          .extra_device_terms = k * std::min<Index>(k, 512) * (m + n),
          .device_reads = m * (n + k) * (5 + k / 128),
          .device_nanoseconds = 100'000 + 800 * k,
          .kernels = kernels::qr};
}

// The identity's zeros save as much as a third of k columns would cost.
constexpr SolverCost forming_q(Index m, Index n, Index k) { return reflection(m, n - k / 3, k); }

}  // namespace ferryblas::lapack::cost
