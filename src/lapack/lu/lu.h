// LU with partial pivoting, on device matrices.
#pragma once

#include "lapack/arguments.h"
#include "lapack/blocking.h"

namespace ferryblas::lapack {

// Row i was exchanged with row pivots[i]. They count from 0.
using Pivots = Resident<std::int32_t>;

// Overwrites a column-major a with L and U, where P a = L U. It goes on past a zero pivot.
template <class T>
void getrf(Job& job, const Resident<T>& a, const Pivots& pivots);

// b = inverse(op(a)) b
template <class T>
void getrs(Job& job, Op op, const Resident<T>& lu, const Pivots& pivots, const Resident<T>& b);

}  // namespace ferryblas::lapack
