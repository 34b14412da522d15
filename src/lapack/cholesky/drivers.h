// Positive definite systems on host arrays, computed on the device. Each returns LAPACK's info
// where that can be positive.
#pragma once

#include "lapack/arguments.h"

namespace ferryblas::lapack {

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

// Sets all of `factor` to the triangle that potrf would leave, and zeros. The views may have any
// strides. False if the matrix is not positive definite, and `factor` is then left alone.
template <class T>
bool cholesky(const Matrix<const T>& half, const Matrix<T>& factor);

}  // namespace ferryblas::lapack
