// BLAS arguments as views.
#pragma once

#include "core/matrix.h"
#include "netlib/flags.h"

namespace ferryblas::netlib {

template <class T>
Matrix<T> vector(T* x, Index n, Index inc) {
  return {inc < 0 ? x + (1 - n) * inc : x, n, 1, inc};
}

template <class T>
Matrix<T> dense(Layout layout, T* a, Index rows, Index cols, Index ld) {
  if (layout == Layout::columns) return {a, rows, cols, 1, ld};
  return {a, rows, cols, ld, 1};
}

template <class T>
Matrix<T> banded(Layout layout, T* a, Index rows, Index cols, Band band, Index ld) {
  if (layout == Layout::columns) return {a + band.above, rows, cols, 1, ld - 1, band};
  return {a + band.below, rows, cols, ld - 1, 1, band};
}

// The three ways to store one half of a square matrix.
template <class T>
Matrix<T> half(Layout layout, Uplo uplo, T* a, Index n, Index ld) {
  Matrix<T> view = dense(layout, a, n, n, ld);
  view.band = uplo == Uplo::upper ? upper_triangle : lower_triangle;
  return view;
}

template <class T>
Matrix<T> banded_half(Layout layout, Uplo uplo, T* a, Index n, Index k, Index ld) {
  return banded(layout, a, n, n, uplo == Uplo::upper ? Band{0, k} : Band{k, 0}, ld);
}

template <class T>
Matrix<T> packed_half(Layout layout, Uplo uplo, T* a, Index n) {
  const bool upper = by_columns(layout, uplo) == Uplo::upper;
  Matrix<T> view{a, n, n, 1, upper ? 1 : n - 1, upper ? upper_triangle : lower_triangle};
  view.col_growth = upper ? 1 : -1;
  return layout == Layout::columns ? view : view.transposed();
}

template <class T>
Matrix<T> with(Structure structure, Matrix<T> half) {
  half.structure = structure;
  return half;
}

template <class T>
Matrix<T> op(Trans trans, const Matrix<T>& a) {
  return (transposes(trans) ? a.transposed() : a).conjugated_if(conjugates(trans));
}

// op(a) for a dense a, where `rows` and `cols` are those of the result.
template <class T>
Matrix<T> op(Trans trans, Layout layout, T* a, Index rows, Index cols, Index ld) {
  if (transposes(trans)) std::swap(rows, cols);
  return op(trans, dense(layout, a, rows, cols, ld));
}

template <class T>
Matrix<T> triangular(Uplo uplo, Trans trans, Diag diag, Matrix<T> half) {
  if (diag == Diag::unit) {
    half.structure = Structure::unit;
    (uplo == Uplo::upper ? half.band.below : half.band.above) = -1;
  }
  return op(trans, half);
}

// Whether `ld` is large enough for an operand that is `rows` by `cols` after `trans`.
constexpr bool spans(Index ld, Layout layout, Index rows, Index cols, Trans trans = Trans::none) {
  return ld >= 1 && ld >= ((layout == Layout::columns) != transposes(trans) ? rows : cols);
}

}  // namespace ferryblas::netlib
