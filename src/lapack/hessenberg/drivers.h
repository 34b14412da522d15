// LAPACK's reduction to Hessenberg form on host arrays, computed on the device. `active` stands for
// ilo and ihi, and has at least two rows in gehrd.
#pragma once

#include "lapack/arguments.h"

namespace ferryblas::lapack {

template <class T>
void gehrd(const Matrix<T>& a, Range active, const Matrix<T>& tau);

template <class T>
void orghr(const Matrix<T>& a, Range active, const Matrix<const T>& tau);

}  // namespace ferryblas::lapack
