// A Hessenberg matrix on the device, on its way to Schur form.
#pragma once

#include "lapack/device_matrices.h"
#include "lapack/schur/window.h"

namespace ferryblas::lapack {

// What the host computes in.
template <class T>
using Widest = std::conditional_t<is_complex<T>, Complex128, double>;

// The host's copy of a matrix's three middle diagonals.
template <class T>
struct Diagonals {
  Index order;
  std::vector<T> elements;

  // It waits for the device.
  Diagonals(Job& job, const Resident<T>& h);

  Widest<T> operator()(Index i, Index j) const {
    return elements[std::min(i, j) + (j - i + 1) * order];
  }
};

// Each change is h = u^H h u and z = z u. An element of h gets the same bits whatever else is kept
// up to date, and so the eigenvalues do.
template <class T>
struct Similarity {
  Job& job;
  Resident<T> h;          // column-major, with its zeros stored
  Resident<T> z;          // may have no rows
  bool keeps_all = true;  // or only the diagonal block that is worked on

  Precision precision() const { return Precision::of<T>(h.rows); }

  // The rows and columns that must follow a change within `block`.
  Range reach(Range block) const { return keeps_all ? h.all_rows() : block; }

  // It waits for the device.
  Window<Widest<T>> read(Range rows) const;

  // Puts back a window within `block`. The elements to its left and below it are left alone.
  void write(const Window<Widest<T>>& window, Range rows, Range block) const;

  // One QR step on `block` for each two shifts, which for a real h are real or conjugate.
  void sweep(Range block, const Eigenvalues& shifts) const;
};

}  // namespace ferryblas::lapack
