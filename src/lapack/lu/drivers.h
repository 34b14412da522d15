// General linear systems on host arrays, computed on the device. Each returns LAPACK's info where
// that can be positive. Pivots count from 1.
#pragma once

#include "lapack/arguments.h"

namespace ferryblas::lapack {

template <class T>
Index getrf(const Matrix<T>& a, Integers pivots);
template <class T>
void getrs(Op op, const Matrix<const T>& lu, Integers pivots, const Matrix<T>& b);
template <class T>
Index gesv(const Matrix<T>& a, Integers pivots, const Matrix<T>& b);
template <class T>
Index getri(const Matrix<T>& lu, Integers pivots);
template <class T>
Real<T> gecon(Norm norm, const Matrix<const T>& lu, Real<T> norm_of_a, T* near_null = nullptr);

}  // namespace ferryblas::lapack
