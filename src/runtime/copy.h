// The host's share of a call: moving elements between the caller's arrays and pinned memory.
#pragma once

#include <functional>

#include "core/matrix.h"
#include "runtime/copy_bytes.h"

namespace ferryblas::runtime {

// Whether the columns follow one another without a gap, and so are one long column.
template <class T>
bool is_one_run(const Matrix<T>& view) {
  return view.is_dense() && view.row_stride == 1 && view.col_stride == view.rows &&
         view.row_growth == 0 && view.col_growth == 0;
}

// `pinned` is a dense column-major image of the view, and `elements` a range of that image. Only
// what the view stores is touched, and it is not conjugated.

template <class T>
void gather(Matrix<const T> from, T* pinned, Range elements, Stores stores);

// gather as a callable of its first three arguments.
template <class T>
auto gather_with(Stores stores) {
  return [stores](const Matrix<const T>& from, T* pinned, Range elements) {
    gather(from, pinned, elements, stores);
  };
}

// to = pinned + beta to. beta = 0 copies bit for bit, and does not read `to`.
template <class T>
void merge(const T* pinned, T beta, Matrix<T> to, Range elements);

// A way to write those elements. It runs on any copy thread.
template <class T>
using Merge = std::function<void(const Matrix<T>& to, const T* pinned, Range elements)>;

// merge as one.
template <class T>
Merge<T> adding_to(T beta) {
  return [beta](const Matrix<T>& to, const T* pinned, Range elements) {
    merge(pinned, beta, to, elements);
  };
}

}  // namespace ferryblas::runtime
