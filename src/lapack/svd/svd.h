// The singular value decomposition of a device matrix.
#pragma once

#include "runtime/job.h"

namespace ferryblas::lapack {

// a = u diag(s) vh, with s descending. `a` is only read, and is zero or has a norm not far above
// 1. u has no columns, min(m, n) or m, and vh has no rows, min(m, n) or n.
template <class T>
void svd(runtime::Job& job, const runtime::Resident<T>& a, const runtime::Resident<Real<T>>& s,
         const runtime::Resident<T>& u, const runtime::Resident<T>& vh);

}  // namespace ferryblas::lapack
