// The reduction of a tall matrix to real upper bidiagonal form: A = Q B P^T.
//
// A step turns the first column into a reflector, which also settles the first row. The next step
// does the same to the transpose of what is right of that column, so one step serves both sides.
//
// As in LAPACK's labrd, the steps of a panel leave the rest of the matrix alone. It stands for
// A - V W, and each step adds a column to V and a row to W. Those lie in the margins of A's array,
//
//     A V
//     W
//
// so that they are transposed with it, and one kernel's products with A take them in.
//
// The device's memory sets the pace, since each step reads all that is left. But a step from the
// left settles each element of the first row from its own column alone. A work-group that holds
// whole columns can therefore go on to the next step's products, and two steps read A once (Howell
// and others, 2008).
#pragma once

#include "lapack/two_sided.h"

namespace ferryblas::lapack {

template <class T>
struct Bidiagonal {
  DeviceMatrix<T> array;
  Resident<T> a;            // the array without its margins, which keeps the reflectors
  DeviceMatrix<Real<T>> b;  // one element from each step: B(0, 0), B(0, 1), B(1, 1), ...
  DeviceMatrix<T> tau;      // the same

  Resident<T> q_vectors() const { return a; }
  Resident<T> q_tau() const { return every_other_row(tau, 0); }

  // P leaves the first row alone, and these act on the others.
  Resident<T> p_vectors() const { return a.block({0, a.cols - 1}, {1, a.cols}).transposed(); }
  Resident<T> p_tau() const { return every_other_row(tau, 1); }
};

// The largest element of `from` is about 1.
template <class T>
Bidiagonal<T> bidiagonalize(Job& job, const Resident<T>& from);

}  // namespace ferryblas::lapack
