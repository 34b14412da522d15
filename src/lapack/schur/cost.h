// The costs of the general eigenproblems, of order n. Rounding decides the order of their values.
#pragma once

#include "lapack/hessenberg/cost.h"
#include "lapack/sylvester/cost.h"

namespace ferryblas::lapack::cost {

// A host chases its bulges and solves its windows on one thread, and so do we our windows.
// `follows` counts the matrices that are kept up to date beside the active block: the triangle, and
// the basis.
constexpr SolverCost qr_iteration(Index n, Index follows) {
  const Index terms = (1 + 2 * follows) * n * n * n;
  return {.product_terms = terms,
          .serial_host_reads = 400 * n * n,
          .extra_device_terms = terms,
          .device_reads = terms / 16,
          .device_nanoseconds = 200'000 * n + 30 * n * n,
          .kernels = kernels::schur,
          .has_free_results = true};
}

constexpr SolverCost hseqr(Index n, Index active, bool wants_form, bool wants_basis) {
  const Index follows = Index{wants_form} + Index{wants_basis};
  return transfer(triangle(n) + Index{wants_basis} * n * n, follows * n * n) +
         qr_iteration(active, follows);
}

constexpr SolverCost schur_form(Index n, bool wants_form, bool wants_basis) {
  return transfer(n * n, 0) + hessenberg(n, n) + (wants_basis ? forming_q(n, n, n) : SolverCost{}) +
         qr_iteration(n, Index{wants_form} + Index{wants_basis});
}

constexpr SolverCost gees(Index n, bool wants_basis) {
  return schur_form(n, true, wants_basis) + transfer(0, (1 + Index{wants_basis}) * n * n);
}

// For so many `exchanges` of two eigenvalues. A host applies each to whole rows and columns, on one
// thread. The condition numbers take `solves` of Sylvester's equation, for `count` chosen values.
constexpr SolverCost trsen(Index n, Index exchanges, Index count, Index solves) {
  SolverCost work{.serial_host_reads = 4 * n * exchanges,
                  .extra_device_terms = 16 * n * exchanges,
                  .device_nanoseconds = 600 * exchanges + 500'000,
                  .kernels = kernels::schur,
                  .has_free_results = true};
  for (Index solve = 0; solve < solves; ++solve) work = work + sylvester(count, n - count, false);
  return transfer(2 * n * n, 2 * n * n) + work;
}

// For vectors on so many `sides`. A host substitutes on one thread.
constexpr SolverCost geev(Index n, Index sides) {
  const SolverCost vectors{.product_terms = sides * n * n * n / 2,
                           .serial_host_reads = sides * n * n * n / 12,
                           .downloaded = sides * n * n,
                           .extra_device_terms = sides * n * n * n * 2 / 3,
                           .device_nanoseconds = sides * 3000 * n};
  return schur_form(n, sides > 0, sides > 0) + vectors;
}

}  // namespace ferryblas::lapack::cost
