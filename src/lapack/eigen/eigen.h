// LAPACK's Hermitian eigenproblems on host arrays, computed on the device. A `half` is a lower or
// an upper triangle. The vectors are those of LAPACK's syevd. Each returns LAPACK's info, which is
// 1 if the matrix holds a NaN or an infinity and no host can take it.
#pragma once

#include <variant>

#include "lapack/arguments.h"

namespace ferryblas::lapack {

// The eigenvalues in (above, up_to].
template <class R>
struct Interval {
  R above;
  R up_to;
};

// Eigenvalues by their positions in ascending order, or by their values.
template <class R>
using Subset = std::variant<Range, Interval<R>>;

// How the routine that was called solves the tridiagonal problem. The device always divides and
// conquers, and declines the matrices for which that is not as good. It gives the vectors the signs
// of inverse iteration, if that is the method.
enum class Method : unsigned char {
  qr_iteration,
  divide_and_conquer,
  representations,
  inverse_iteration
};

// `found` values go to `values`, and as many columns to `vectors` unless that is empty. The vectors
// may take the place of the matrix.
template <class T>
Index heev(const Matrix<const T>& half, const Subset<Real<T>>& wanted, Index& found,
           Real<T>* values, const Matrix<T>& vectors, Method method = Method::divide_and_conquer);

// In the order of LAPACK's itype: a x = lambda b x, a b x = lambda x, and b a x = lambda x.
enum class Pencil : unsigned char { a_over_b = 1, a_b, b_a };

// Leaves the Cholesky factor in `half_of_b`. If there is none, info is n more than potrf's.
template <class T>
Index hegv(Pencil pencil, const Matrix<const T>& half_of_a, const Matrix<T>& half_of_b,
           const Subset<Real<T>>& wanted, Index& found, Real<T>* values, const Matrix<T>& vectors,
           Method method);

}  // namespace ferryblas::lapack
