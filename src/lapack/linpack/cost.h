// The cost of R's QR and least squares.
#pragma once

#include "lapack/qr/cost.h"

namespace ferryblas::lapack::cost {

// R calls dot and axpy for each pair of columns, and a BLAS with threads or a large cache may be
// four times as fast at those as one core that reads memory. The device factors twice if a column
// is dependent, and the host reads the triangle a few times.
constexpr SolverCost linpack_qr(Index n, Index p, Index columns) {
  const Index k = std::min(n, p);
  const SolverCost blocked = qr(n, p);
  const SolverCost factoring{
      .product_terms = blocked.factor_terms,
      .serial_host_reads = blocked.factor_terms / 8,
      .extra_device_terms = blocked.factor_terms + 2 * blocked.extra_device_terms,
      .device_reads = 2 * blocked.device_reads,
      .device_nanoseconds = 2 * blocked.device_nanoseconds + 6000 * p + 10 * k * p + 400'000,
      .kernels = kernels::qr | kernels::linpack};
  const SolverCost all = transfer(n * p, n * p + k * p) + factoring;
  if (columns == 0) return all;
  const SolverCost one_way = reflection(n, columns, k);
  return all + transfer(n * columns, 2 * n * columns) + one_way + one_way +
         substitution(k, columns);
}

}  // namespace ferryblas::lapack::cost
