// What the Hermitian eigenproblems ask of either route.
#pragma once

#include "lapack/cholesky/cost.h"
#include "lapack/eigen/eigen.h"

namespace ferryblas::lapack::cost {

// For `found` of the n values, and k vectors.
template <class T>
SolverCost eigenproblem(Method method, Index n, Index found, Index k) {
  const SolverCost reduction{.factor_terms = 2 * n * n * n / 3,
                             .host_reads = n * n * n / 6,
                             .device_reads = n * n * n / 6,
                             .device_nanoseconds = 15000 * n + 700000,
                             .kernels = kernels::qr | kernels::eigen};

  // The tridiagonal problem is real in any case. Our merges multiply deflated vectors too.
  constexpr Index each = parts(type_of<T>);
  const Index secular_terms = 200 * n * n, merge_terms = k == 0 ? 0 : n * n * (n + 3 * k) / 6;
  Index serial_reads = (k == 0 ? 15 : 30) * n * found;
  if (method == Method::qr_iteration) serial_reads += 2 * each * n * n * k;
  const SolverCost tridiagonal{.serial_host_reads = serial_reads / each,
                               .extra_device_terms = (secular_terms + merge_terms) / (each * each)};

  const SolverCost back_transformation{.product_terms = n * n * k, .has_free_results = k > 0};
  return transfer(triangle(n), n * k) + reduction + tridiagonal + back_transformation;
}

template <class T>
SolverCost generalized_eigenproblem(Pencil pencil, Method method, Index n, Index found, Index k) {
  // The device reduces the pencil without regard to symmetry, and may multiply zeros too.
  const Index extra_columns =
      (pencil == Pencil::a_over_b ? n : 2 * n) + (pencil == Pencil::b_a ? k : 0);
  const SolverCost reduction{.factor_terms = n * n * n / 2,
                             .extra_device_terms = n * n * extra_columns / 2};
  return cholesky(n) + reduction + substitution(n, k) + eigenproblem<T>(method, n, found, k);
}

}  // namespace ferryblas::lapack::cost
