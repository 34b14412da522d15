// LAPACK's QR and least squares on host arrays, computed on the device. Each is safe from any
// thread. Vectors are columns. geqrf and orgqr take any strides, and the others column-major
// matrices.
#pragma once

#include "lapack/arguments.h"

namespace ferryblas::lapack {

template <class T>
void geqrf(const Matrix<T>& a, const Matrix<T>& tau);

// tau may be empty, and q may take the place of the reflectors v.
template <class T>
void orgqr(const Matrix<const T>& v, const Matrix<const T>& tau, const Matrix<T>& q);

// c = op(Q) c. From the right, transpose c and op.
template <class T>
void ormqr(bool is_transposed, bool is_conjugated, const Matrix<const T>& v,
           const Matrix<const T>& tau, const Matrix<T>& c);

// b has max(m, n) rows. Returns LAPACK's info.
template <class T>
Index gels(bool is_adjoint, const Matrix<T>& a, const Matrix<T>& b);

}  // namespace ferryblas::lapack
