// The singular vectors of a real bidiagonal matrix, by Gu and Eisenstat's divide and conquer.
#pragma once

#include "lapack/device_matrices.h"

namespace ferryblas::lapack {

// Up to this order, QR iteration takes the whole matrix.
inline constexpr Index largest_svd_leaf = 25;

// Sets u and v, unless they are empty, to the vectors of LAPACK's bdsdc, by descending value. In
// `b`, which is destroyed, the diagonal alternates with the elements above it, or below. The matrix
// is finite, and its norm is not far from 1, or is 0. It waits for the device.
template <class R>
void bdsdc(Job& job, bool is_lower, const Resident<R>& b, const Resident<R>& u,
           const Resident<R>& v);

}  // namespace ferryblas::lapack
