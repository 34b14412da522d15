// What a LAPACK routine asks of either route, counted in elements of its type. The costs of a
// driver's stages add up.
#pragma once

#include <algorithm>

#include "lapack/kernel_sets.h"

namespace ferryblas::lapack {

struct SolverCost {
  // The multiply-adds of LAPACK's own algorithm. A host does those of a factorization more slowly
  // than those of a product, since its threads wait for each panel.
  Index factor_terms = 0;
  Index product_terms = 0;

  // The elements that the host's level-2 passes read: on all its threads, and on one.
  Index host_reads = 0;
  Index serial_host_reads = 0;

  Index uploaded = 0;
  Index downloaded = 0;
  Index extra_device_terms = 0;  // what our algorithm multiplies beyond LAPACK's
  Index device_reads = 0;        // by kernels that the device's memory holds back
  Index device_nanoseconds = 0;  // of launches and barriers that wait for each other
  Kernels kernels = 0;           // beside those for products and triangles

  // Whether LAPACK leaves the signs, the basis or the order of the results free. Such a call is
  // routed by its size alone, so that a program prints the same on every run.
  bool has_free_results = false;

  friend constexpr SolverCost operator+(const SolverCost& x, const SolverCost& y) {
    return {x.factor_terms + y.factor_terms,
            x.product_terms + y.product_terms,
            x.host_reads + y.host_reads,
            x.serial_host_reads + y.serial_host_reads,
            x.uploaded + y.uploaded,
            x.downloaded + y.downloaded,
            x.extra_device_terms + y.extra_device_terms,
            x.device_reads + y.device_reads,
            x.device_nanoseconds + y.device_nanoseconds,
            x.kernels | y.kernels,
            x.has_free_results || y.has_free_results};
  }
};

// The cost of a routine on a square matrix of some order.
using SquareCost = SolverCost (*)(Index);

namespace cost {

constexpr Index triangle(Index n) { return n * (n + 1) / 2; }

constexpr SolverCost transfer(Index up, Index down) { return {.uploaded = up, .downloaded = down}; }

constexpr SolverCost using_kernels(Kernels sets) { return {.kernels = sets}; }

// One triangle, solved for `columns` right-hand sides. Hosts give each thread some of the columns.
constexpr SolverCost substitution(Index n, Index columns) {
  return {.product_terms = triangle(n) * columns,
          .serial_host_reads = triangle(n),
          .device_reads = triangle(n),
          .device_nanoseconds = 400 * n};
}

// Right-hand sides cross both ways, and meet one triangle or two.
constexpr SolverCost solution(Index n, Index columns, int triangles) {
  const SolverCost one = substitution(n, columns);
  return transfer(n * columns, n * columns) + (triangles == 1 ? one : one + one);
}

// The device solves with an identity, and multiplies its zeros too.
constexpr SolverCost triangular_inverse(Index n) {
  return {.factor_terms = n * n * n / 6,
          .extra_device_terms = n * n * n / 3,
          .device_nanoseconds = 400 * n};
}

// The estimate of a condition number solves about five times with each of `triangles`.
constexpr SolverCost estimate(Index n, Index triangles) {
  const Index solves = 5 * triangles;
  return {.product_terms = solves * triangle(n),
          .serial_host_reads = solves * triangle(n),
          .device_reads = solves * triangle(n),
          .device_nanoseconds = solves * 400 * n};
}

}  // namespace cost
}  // namespace ferryblas::lapack
