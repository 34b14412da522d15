// The costs of the SVD, and of least squares by it.
#pragma once

#include "lapack/qr/cost.h"
#include "lapack/svd/drivers.h"

namespace ferryblas::lapack::cost {

using lapack::HostSvd;

// Of a tall matrix, with the singular values. For each column the host reads the rest of it twice,
// and we once. The host's values take one thread, and ours 170 counts each, of 2 n divisions.
constexpr SolverCost bidiagonalization(Index m, Index n) {
  const Index reads = n * n * (3 * m - n) / 3;
  return {.factor_terms = reads,
          .host_reads = reads,
          .serial_host_reads = 10 * n * n,
          .extra_device_terms = 3400 * n * n,
          .device_reads = reads / 2,
          .device_nanoseconds = 100'000 + 44'000 * n,
          .kernels = kernels::qr | kernels::svd};
}

// For one side or two. We always divide and conquer, for both.
constexpr SolverCost bidiagonal_vectors(HostSvd host, Index n, Index sides) {
  const Index cube = n * n * n;
  const bool rotates = host == HostSvd::qr_iteration;
  return {.product_terms = rotates ? 0 : 4 * cube / 3,
          .serial_host_reads = rotates ? sides * cube : 50 * n * n,
          .extra_device_terms = rotates ? 4 * cube / 3 : 0,
          .device_nanoseconds = 1'500'000 + 2500 * n};
}

// With so many left and right vectors.
constexpr SolverCost svd(HostSvd host, Index m, Index n, Index left, Index right) {
  if (m < n) return svd(host, n, m, right, left);
  SolverCost all;
  if (svd_starts_with_qr(m, n, false)) {
    all = qr(m, n) + (left > 0 ? reflection(m, left, n) : SolverCost{});
    m = n;
    left = std::min(left, n);
  }
  all = all + bidiagonalization(m, n);
  if (left > 0) all = all + reflection(m, left, n);
  if (right > 0) all = all + reflection(n, n, n);
  const Index sides = (left > 0) + (right > 0);
  all.has_free_results = sides > 0;
  return sides > 0 ? all + bidiagonal_vectors(host, n, sides) : all;
}

// The host applies its rotations and reflectors to the right-hand sides, and forms no vectors.
constexpr SolverCost least_squares_by_svd(Index m, Index n, Index nrhs) {
  const Index k = std::min(m, n);
  const SolverCost values = svd(HostSvd::divide_and_conquer, m, n, 0, 0);
  const SolverCost vectors = svd(HostSvd::divide_and_conquer, k, n, k, k);
  const SolverCost ours{
      .extra_device_terms = vectors.product_terms + vectors.extra_device_terms + 2 * k * k * n,
      .device_nanoseconds = 2'000'000 + 4000 * k};
  return values + ours + reflection(m, nrhs, k) + reflection(n, nrhs, k);
}

}  // namespace ferryblas::lapack::cost
