// The costs of QR, least squares and the SVD.
#pragma once

#include "lapack/cost.h"
#include "lapack/orthogonal.h"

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

// How the host finds the vectors of a bidiagonal matrix: in gesdd, and in gesvd.
enum class HostSvd : unsigned char { divide_and_conquer, qr_iteration };

// Of a tall matrix, with the singular values. Both routes read the rest of it twice for each
// column. The host's values take one thread, and ours 170 counts each, of 2 n divisions.
constexpr SolverCost bidiagonalization(Index m, Index n) {
  const Index reads = n * n * (3 * m - n) / 3;
  return {.factor_terms = reads,
          .host_reads = reads,
          .serial_host_reads = 10 * n * n,
          .extra_device_terms = 3400 * n * n,
          .device_reads = reads,
          .device_nanoseconds = 100'000 + 44'000 * n,
          .kernels = kernels::qr | kernels::svd};
}

// For one side or two. We solve an eigenproblem of twice the order, and orthonormalize each side.
constexpr SolverCost bidiagonal_vectors(HostSvd host, Index n, Index sides) {
  const Index cube = n * n * n;
  const bool rotates = host == HostSvd::qr_iteration;
  return {.product_terms = rotates ? 0 : 4 * cube / 3,
          .serial_host_reads = rotates ? sides * cube : 50 * n * n,
          .extra_device_terms = ((rotates ? 10 : 6) + 6 * sides) * cube / 3,
          .device_nanoseconds = 1'500'000 + 2500 * n};
}

// With so many left and right vectors.
constexpr SolverCost svd(HostSvd host, Index m, Index n, Index left, Index right) {
  if (m < n) return svd(host, n, m, right, left);
  SolverCost all;
  if (lapack::svd_starts_with_qr(m, n)) {
    all = qr(m, n) + (left > 0 ? reflection(m, left, n) : SolverCost{});
    m = n;
    left = std::min(left, n);
  }
  all = all + bidiagonalization(m, n);
  if (left > 0) all = all + reflection(m, left, n);
  if (right > 0) all = all + reflection(n, n, n);
  const Index sides = (left > 0) + (right > 0);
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
