// Sylvester's equation on host arrays, computed on the device.
#pragma once

#include "lapack/arguments.h"

namespace ferryblas::lapack {

// Overwrites c with the x of op(a) x + sign x op(b) = scale c. Returns LAPACK's info.
template <class T>
Index trsyl(bool is_a_adjoint, bool is_b_adjoint, Real<T> sign, const Matrix<const T>& a,
            const Matrix<const T>& b, const Matrix<T>& c, Real<T>& scale);

}  // namespace ferryblas::lapack
