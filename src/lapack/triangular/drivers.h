// Triangular systems on host arrays, computed on the device. Each returns LAPACK's info where that
// can be positive.
#pragma once

#include "lapack/arguments.h"

namespace ferryblas::lapack {

// `triangle` may be unit, and where it is only read, transposed or conjugated.
template <class T>
Index trtrs(const Matrix<const T>& triangle, const Matrix<T>& b);
template <class T>
Index trtri(const Matrix<T>& triangle);
template <class T>
Real<T> trcon(Norm norm, const Matrix<const T>& triangle);

}  // namespace ferryblas::lapack
