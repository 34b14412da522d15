// LAPACK's indefinite systems on host arrays, computed on the device. A `half` is a triangle whose
// structure is symmetric or Hermitian. Those that return an Index return LAPACK's info.
#pragma once

#include "lapack/arguments.h"

namespace ferryblas::lapack {

// With no right-hand side, this is sytrf.
template <class T>
Index sysv(const Matrix<T>& half, Integers pivots, const Matrix<T>& b);

template <class T>
void sytrs(const Matrix<const T>& half, Integers pivots, const Matrix<T>& b);

template <class T>
Index sytri(const Matrix<T>& half, Integers pivots);

template <class T>
Real<T> sycon(const Matrix<const T>& half, Integers pivots, Real<T> norm_of_a);

}  // namespace ferryblas::lapack
