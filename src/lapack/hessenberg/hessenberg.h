// The reduction to Hessenberg form, a = Q h Q^H, on device matrices. Outside the rows and columns
// `active`, a is taken to be triangular already, and Q is the identity.
#pragma once

#include "lapack/device_matrices.h"

namespace ferryblas::lapack {

auto hessenberg_part(const auto& a) { return with_band(a, {.below = 1}); }
auto below_hessenberg(const auto& a) { return with_band(a, {.above = -2}); }

// Leaves h and LAPACK's reflectors in `a`, which is column-major. tau has one row less.
template <class T>
void gehrd(Job& job, const Resident<T>& a, Range active, const Resident<T>& tau);

// q does not overlap `a`.
template <class T>
void orghr(Job& job, const Resident<T>& a, Range active, const Resident<T>& tau,
           const Resident<T>& q);

}  // namespace ferryblas::lapack
