// The singular value decomposition of a device matrix.
#pragma once

#include "lapack/device_matrices.h"

namespace ferryblas::lapack {

// a = u diag(s) vh, with s descending, and the signs and phases of LAPACK's gesdd. `a` is only
// read, and is zero or has a norm not far above
// 1. u has no columns, min(m, n) or m, and vh has no rows, min(m, n) or n.
template <class T>
void svd(Job& job, const Resident<T>& a, const Resident<Real<T>>& s, const Resident<T>& u,
         const Resident<T>& vh);

}  // namespace ferryblas::lapack
