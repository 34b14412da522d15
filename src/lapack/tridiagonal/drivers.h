// The three steps of the Hermitian eigensolver, each on its own, on host arrays.
#pragma once

#include "lapack/arguments.h"

namespace ferryblas::lapack {

// Leaves the tridiagonal matrix and Q's reflectors in `half`. `e` and `tau` have n - 1 elements.
template <class T>
void hetrd(const Matrix<T>& half, Real<T>* d, Real<T>* e, T* tau);

// Overwrites d with the values. Unless z is empty it gets the vectors, or with `is_basis` is
// multiplied by them. Returns LAPACK's info.
template <class T>
Index stedc(Index n, Real<T>* d, const Real<T>* e, const Matrix<T>& z, bool is_basis);

// c = op(Q) c, for the Q that hetrd left in `half`. From the right, transpose c and op.
template <class T>
void ormtr(bool is_transposed, bool is_conjugated, const Matrix<const T>& half,
           const Matrix<const T>& tau, const Matrix<T>& c);

}  // namespace ferryblas::lapack
