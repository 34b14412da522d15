// The matrices on which the host's SVD keeps digits that ours would lose.
//
// LAPACK promises errors of epsilon times the norm, but if the rows or the columns fall in size,
// its reflectors keep each right to its own size, and so the small values are right too. Ours do
// the same, but square without scaling. And gesvd's QR iteration keeps the tiny elements of the
// vectors of such a matrix, or of a bidiagonal one, where divide and conquer leaves noise.
#pragma once

#include "lapack/device_matrices.h"

namespace ferryblas::lapack {

// Leaves such a matrix to the host, if there is one. The largest element of `a` is about 1, or 0.
template <class T>
void decline_if_graded(Job& job, bool host_rotates_vectors, const Resident<T>& a);

}  // namespace ferryblas::lapack
