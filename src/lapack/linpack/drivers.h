// LINPACK's QR and least squares as R has them, on host arrays, computed on the device. A column
// goes to the end if what remains of it is less than `tolerance` times its norm.
#pragma once

#include "lapack/arguments.h"

namespace ferryblas::lapack {

// The arrays of dqrls beside those of dqrdc2. Each has a column for each right-hand side.
template <class R>
struct Regression {
  Matrix<const R> y;
  Matrix<R> coefficients, residuals, effects;
};

// With no right-hand side, this is dqrdc2. `jpvt` is permuted as the columns are. Returns the rank.
template <class R>
Index dqrls(const Matrix<R>& x, R tolerance, Integers jpvt, R* qraux, const Regression<R>& fit);

}  // namespace ferryblas::lapack
