// LAPACK's SVD and least squares at any rank on host arrays, computed on the device. Each is safe
// from any thread. Matrices may have any strides, and vectors are columns.
#pragma once

#include "lapack/arguments.h"

namespace ferryblas::lapack {

// A matrix that is not finite has no SVD. If no host takes it, all results are NaN.
enum class Elements : unsigned char { finite, some_infinite, some_nan };

// How the routine that was called finds the vectors of a bidiagonal matrix: gesdd, and gesvd.
enum class HostSvd : unsigned char { divide_and_conquer, qr_iteration };

// `residual` gets the last m - n rows of Q^H b, if `a` is tall. It and x may overlap b.
template <class T>
Elements gelsd(const Matrix<const T>& a, const Matrix<const T>& b, const Matrix<T>& x,
               const Matrix<T>& residual, Real<T> rcond, const Matrix<Real<T>>& s, Index& rank);

// u has no columns, min(m, n) or m, and vh has no rows, min(m, n) or n. Either may overlap `a`.
template <class T>
Elements gesvd(HostSvd host, const Matrix<const T>& a, const Matrix<Real<T>>& s, const Matrix<T>& u,
               const Matrix<T>& vh);

// Whether the SVD works on the triangle of a QR or LQ factorization. That changes the signs of the
// vectors, so the bounds are those of LAPACK's gesdd.
constexpr bool svd_starts_with_qr(Index longer, Index shorter, bool is_complex) {
  return longer >= (is_complex ? shorter * 17 / 9 : shorter * 11 / 6);
}

}  // namespace ferryblas::lapack
