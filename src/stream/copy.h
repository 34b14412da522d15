// The host's share of a call: moving elements between the caller's arrays and pinned memory.
#pragma once

#include "core/matrix.h"
#include "stream/copy_bytes.h"

namespace ferryblas::stream {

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

}  // namespace ferryblas::stream
