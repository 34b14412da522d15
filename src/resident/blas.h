// The BLAS on device matrices. Operands are any views: blocks, transposed, conjugated or reversed.
// An input stands for its whole matrix, with its zeros, unit diagonal or mirror image. Of an output
// only what it stores is written, and it is not conjugated. An empty output is no work.
#pragma once

#include "resident/choice.h"
#include "runtime/parts.h"

namespace ferryblas::resident {

// So that the type is told by the matrices, and a factor may be written as 1 or -1.
template <class T>
using Factor = std::type_identity_t<T>;

// c = alpha a b + beta c, where c overlaps neither. beta = 0 does not read c. A triangle's zeros
// are factors here.
template <class T>
void gemm(Job& job, const Multiplier& multiplier, Factor<T> alpha, const Resident<T>& a,
          const Resident<T>& b, Factor<T> beta, const Resident<T>& c);

template <class T>
void gemm(Job& job, Factor<T> alpha, const Resident<T>& a, const Resident<T>& b, Factor<T> beta,
          const Resident<T>& c) {
  gemm(job, multiplier_for(job, type_of<T>, {c.rows, c.cols, a.cols}), alpha, a, b, beta, c);
}

// How deep the products that update a matrix of this order must be to run at about full speed.
inline Index efficient_depth(Job& job, Type type, Index order) {
  return multiplier_for(job, type, {order, order, order / 4}).efficient_depth();
}

// b = inverse(a) b for a triangle a, by substitution. From the right, transpose both.
template <class T>
void trsm(Job& job, const Resident<T>& a, const Resident<T>& b);

// to = alpha from + beta to. A zero factor leaves its matrix unread. `from` may be `to` itself, or
// the sum of several `layers` that lie one after another.
template <class T>
void add(Job& job, Factor<T> alpha, const Resident<T>& from, Factor<T> beta, const Resident<T>& to,
         Index layers = 1);

template <class T>
void copy(Job& job, const Resident<T>& from, const Resident<T>& to) {
  add(job, 1, from, 0, to);
}

template <class T>
void scale(Job& job, Factor<T> alpha, const Resident<T>& a) {
  add(job, alpha, a, 0, a);
}

template <class T>
void fill(Job& job, Factor<T> off_diagonal, Factor<T> diagonal, const Resident<T>& a);

// The largest magnitude of an element, and of the sums down the columns; NaN if an element is. Both
// wait for the device.
template <class T>
Real<T> largest(Job& job, const Resident<T>& a);
template <class T>
Real<T> one_norm(Job& job, const Resident<T>& a);

}  // namespace ferryblas::resident
