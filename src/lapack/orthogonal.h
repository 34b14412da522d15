// LAPACK's QR, least squares and SVD on host arrays, computed on the device. Each is safe from any
// thread. Matrices are column-major, and vectors are columns.
#pragma once

#include "lapack/arguments.h"

namespace ferryblas::lapack {

template <class T>
void geqrf(const Matrix<T>& a, const Matrix<T>& tau);

// tau may be empty.
template <class T>
void orgqr(const Matrix<T>& a, const Matrix<const T>& tau);

// c = op(Q) c. From the right, transpose c and op.
template <class T>
void ormqr(bool is_transposed, bool is_conjugated, const Matrix<const T>& v,
           const Matrix<const T>& tau, const Matrix<T>& c);

// b has max(m, n) rows, here and in gelsd. Returns LAPACK's info.
template <class T>
Index gels(bool is_adjoint, const Matrix<T>& a, const Matrix<T>& b);

// A matrix that is not finite has no SVD, and all results are then NaN.
enum class Elements : unsigned char { finite, some_infinite, some_nan };

template <class T>
Elements gelsd(const Matrix<const T>& a, const Matrix<T>& b, Real<T> rcond,
               const Matrix<Real<T>>& s, Index& rank);

// u has no columns, min(m, n) or m, and vh has no rows, min(m, n) or n. Either may overlap `a`.
template <class T>
Elements gesvd(const Matrix<const T>& a, const Matrix<Real<T>>& s, const Matrix<T>& u,
               const Matrix<T>& vh);

// Whether the SVD of a tall matrix works on the R of its QR factorization.
constexpr bool svd_starts_with_qr(Index m, Index n) { return 2 * m >= 3 * n; }

}  // namespace ferryblas::lapack
