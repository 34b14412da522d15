// Cholesky's factorization, on device matrices.
#pragma once

#include "lapack/blocking.h"

namespace ferryblas::lapack {

// Overwrites the lower triangle `a` with L, where a = L L'. Returns the place of the first pivot
// that is not positive, counted from 1, or 0; the columns before it are then factored. It waits for
// the device.
template <class T>
Index potrf(Job& job, const Resident<T>& a);

// The same for a narrow panel, with no wait and no look at the pivots.
template <class T>
void potrf_unchecked(Job& job, const Resident<T>& a);

// b = inverse(L L') b
template <class T>
void potrs(Job& job, const Resident<T>& l, const Resident<T>& b) {
  trsm(job, l, b);
  trsm(job, adjoint(l), b);
}

}  // namespace ferryblas::lapack
