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

// These take views of any strides and change no input, and no factor comes back.

// x = inverse(a) b, where an empty b stands for the identity. False if `a` is singular, and x is
// then left alone.
template <class T>
bool solve(const Matrix<const T>& a, const Matrix<const T>& b, const Matrix<T>& x);

// It is sign exp(log), with 0 and -Inf for a singular matrix.
template <class T>
struct Determinant {
  T sign;
  Real<T> log;
};

template <class T>
Determinant<T> determinant(const Matrix<const T>& a);

}  // namespace ferryblas::lapack
