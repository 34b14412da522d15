// The eigenproblem of a real symmetric tridiagonal matrix, by divide and conquer.
#pragma once

#include "runtime/job.h"

namespace ferryblas::lapack {

// Replaces the diagonal `d` with all the eigenvalues in ascending order, and sets the columns of
// `z` to the eigenvectors `wanted`. The values are the same whichever those are, and with none the
// work is quadratic. `e` is the subdiagonal. The matrix is finite, and its norm is about 1, or 0.
template <class R>
void stedc(runtime::Job& job, const runtime::Resident<R>& d, const runtime::Resident<R>& e,
           Range wanted, const runtime::Resident<R>& z);

}  // namespace ferryblas::lapack
