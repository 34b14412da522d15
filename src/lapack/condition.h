// Condition numbers from a few solves, by Hager's method as Higham refined it for LAPACK.
#pragma once

#include "lapack/arguments.h"
#include "lapack/device_matrices.h"

namespace ferryblas::lapack {

// 1 / (|a| |inverse(a)|), where a is the product of the triangles. It is 0 if the inverse
// overflows, and NaN if a holds one. `near_null` may have room for the solution that gave the
// estimate, a vector that a, or its adjoint for the infinity norm, shrinks about the most.
template <class T>
Real<T> reciprocal_condition(Job& job, Norm norm, std::vector<Resident<T>> triangles,
                             Real<T> norm_of_a, T* near_null = nullptr);

// Overwrites a column with the solution.
template <class T>
using Solver = std::function<void(const Resident<T>&)>;

// The same in the one norm, for a matrix of order n. `norm_of_a` is above 0. Without a solver for
// the adjoint, `solve` stands for that too, as it does in LAPACK for any symmetric matrix.
template <class T>
Real<T> reciprocal_condition(Job& job, Index n, const Solver<T>& solve, Real<T> norm_of_a,
                             const Solver<T>& solve_adjoint = {});

}  // namespace ferryblas::lapack
