// QR with column pivoting, and least squares with its factors, on device matrices.
#pragma once

#include "lapack/permute.h"

namespace ferryblas::lapack {

// Leaves R and Householder's reflectors in `a`, which is column-major, and exchanges `origins` as
// it does the columns. The first `fixed` columns keep their places. It waits for the device.
template <class T>
void geqp3(Job& job, const Resident<T>& a, const Resident<T>& tau, Index fixed,
           Permutation& origins);

// For a trapezoid r of full row rank, and right-hand sides in the first rows of x, sets x to the
// shortest solutions. It leaves in r what LAPACK's tzrzf would.
template <class T>
void solve_trapezoid(Job& job, const Resident<T>& r, const Resident<T>& x);

}  // namespace ferryblas::lapack
