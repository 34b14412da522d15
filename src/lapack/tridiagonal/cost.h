// The costs of the Hermitian eigensolver's steps, each on its own.
#pragma once

#include "lapack/qr/cost.h"

namespace ferryblas::lapack::cost {

// The signs of the vectors that a caller finds next can turn on the last digit of this result.
constexpr SolverCost hetrd(Index n) {
  const SolverCost work{.factor_terms = 2 * n * n * n / 3,
                        .host_reads = n * n * n / 6,
                        .device_reads = n * n * n / 6,
                        .device_nanoseconds = 15000 * n + 300'000,
                        .kernels = kernels::eigen,
                        .has_free_results = true};
  return transfer(triangle(n), triangle(n)) + work;
}

// For k vectors, of elements with `each` real parts. A host skips the vectors that deflate, which
// may be most of them, and the device multiplies them all.
constexpr SolverCost stedc(Index n, Index k, bool is_basis, Index each) {
  const Index basis = is_basis ? n * n : 0;
  const SolverCost work{
      .product_terms = (n * n * k / 6 + basis * n) / (each * each),
      .serial_host_reads = (k == 0 ? 15 : 5) * n * n / each,
      .extra_device_terms = (200 * n * n + n * n * k / 2) / (each * each) + basis * n,
      .device_nanoseconds = 4000 * n + 1'000'000,
      .kernels = kernels::eigen,
      .has_free_results = k > 0};
  return transfer(basis, n * k) + work;
}

constexpr SolverCost ormtr(Index n, Index columns) {
  return transfer(triangle(n) + n * columns, n * columns) + reflection(n, columns, n);
}

}  // namespace ferryblas::lapack::cost
