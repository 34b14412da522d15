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

// So that a complex matrix can receive real vectors.
template <class T>
runtime::Resident<Real<T>> real_parts(const runtime::Resident<T>& a) {
  constexpr Index each = parts(type_of<T>);
  const runtime::Place first{a.data.buffer, each * a.data.offset};
  return {first, a.rows, a.cols, each * a.row_stride, each * a.col_stride};
}

}  // namespace ferryblas::lapack
