// LAPACK's linear solvers on host arrays, computed on the device. Each is safe from any thread, and
// returns LAPACK's info where that can be positive. Pivots count from 1.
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

// `half` is a lower or an upper triangle: of a Hermitian matrix, or its Cholesky factor.
template <class T>
Index potrf(const Matrix<T>& half);
template <class T>
void potrs(const Matrix<const T>& half, const Matrix<T>& b);
template <class T>
Index posv(const Matrix<T>& half, const Matrix<T>& b);
template <class T>
Index potri(const Matrix<T>& half);
template <class T>
Real<T> pocon(const Matrix<const T>& half, Real<T> norm_of_a);

// `triangle` may be unit, and where it is only read, transposed or conjugated.
template <class T>
Index trtrs(const Matrix<const T>& triangle, const Matrix<T>& b);
template <class T>
Index trtri(const Matrix<T>& triangle);
template <class T>
Real<T> trcon(Norm norm, const Matrix<const T>& triangle);

}  // namespace ferryblas::lapack
