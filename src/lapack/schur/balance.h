// Balancing, as LAPACK's gebal does it.
#pragma once

#include "lapack/permute.h"

namespace ferryblas::lapack {

// The balanced matrix is inverse(d) p^T a p d, for a permutation p and a diagonal d. It is
// triangular outside the rows and columns `active`, where d is 1.
template <class T>
struct Balance {
  Range active;
  Permutation origins;
  Permutation partners;  // outside `active`: with which each row was exchanged
  std::vector<Real<T>> scales;

  // It changes nothing.
  explicit Balance(Index n)
      : active{0, n}, origins(unpermuted(n)), partners(origins), scales(n, 1) {}

  // Finds p. It reads each row and column only as far as it must, which is seldom far.
  void isolate(const Matrix<T>& host);

  // p^T a p
  DeviceMatrix<T> upload(Job& job, const Matrix<T>& host) const;

  // Finds d, and applies it to the uploaded matrix. It waits for the device.
  void equilibrate(Job& job, const Resident<T>& a);
};

}  // namespace ferryblas::lapack
