// LAPACK's QR with column pivoting on host arrays, computed on the device. A column whose element
// of `jpvt` is not zero goes to the front. Afterwards jpvt tells where each came from.
#pragma once

#include "lapack/arguments.h"

namespace ferryblas::lapack {

template <class T>
void geqp3(const Matrix<T>& a, Integers jpvt, const Matrix<T>& tau);

// b has max(m, n) rows. Returns the rank.
template <class T>
Index gelsy(const Matrix<T>& a, const Matrix<T>& b, Integers jpvt, Real<T> rcond);

// All that geqp3 does to n columns with no rows.
void move_fixed_columns(Integers jpvt, Index n);

}  // namespace ferryblas::lapack
