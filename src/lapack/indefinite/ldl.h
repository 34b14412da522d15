// The factors L D L^T, or L D L^H, of an indefinite matrix, on the device. D has blocks of order 1
// and 2. A `half` is a triangle whose structure says whether the matrix is symmetric or Hermitian.
//
// LAPACK factors an upper triangle from its last column, which is to factor the reversed matrix.
// Pivots here are those of that lower triangle.
#pragma once

#include "lapack/permute.h"

namespace ferryblas::lapack {

// As LAPACK's ipiv for a lower triangle: counted from 1, and negative for both rows of a 2 x 2.
using BlockPivots = std::vector<std::int32_t>;

// Overwrites `half` with LAPACK's factors. It goes on past a zero pivot, and waits for the device.
template <class T>
BlockPivots sytrf(Job& job, const Resident<T>& half);

// The factors as P A P^T = L D L^T, with a true triangle L.
template <class T>
class Ldl {
 public:
  // `half` holds LAPACK's factors, and is left as it is.
  Ldl(Job& job, const Resident<T>& half, const BlockPivots& pivots);

  // b = inverse(A) b
  void solve(const Resident<T>& b) const;

  // Sets a triangle to that of inverse(A).
  void invert(const Resident<T>& half) const;

 private:
  Resident<T> mirrored(const Resident<T>& x) const;
  DeviceMatrix<T> solve_blocks(const Resident<T>& b) const;

  Job& job_;
  bool is_hermitian_;
  Permutation origins_;
  DeviceMatrix<std::int32_t> steps_;
  DeviceMatrix<T> l_, d_;
};

}  // namespace ferryblas::lapack
