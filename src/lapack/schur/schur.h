// Schur forms on device matrices. All of these wait for the device.
#pragma once

#include "lapack/schur/similarity.h"

namespace ferryblas::lapack {

// The exponent of a matrix's largest element should be within this of zero, as in LAPACK's drivers.
// Squares of elements then stay in range.
template <class T>
inline constexpr int schur_exponent = is_double(type_of<T>) ? 459 : 40;

// Brings the rows and columns `active` to Schur form, where the rest is triangular already. It
// declines what does not converge, or else returns false.
template <class T>
bool hseqr(const Similarity<T>& form, Range active);

// Moves the chosen eigenvalues of a Schur form to the top, in their order. The two of a pair are
// chosen alike. It returns false if two are too close to be exchanged.
template <class T>
bool move_to_top(const Similarity<T>& form, std::vector<bool> is_chosen);

}  // namespace ferryblas::lapack
