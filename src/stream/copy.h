// The host's share of a call: moving elements between the caller's arrays and pinned memory.
#pragma once

#include "core/matrix.h"

namespace ferryblas::stream {

// `pinned` is a dense column-major image of the view, and `elements` a range of that image. Only
// what the view stores is touched, and it is not conjugated.

template <class T>
void gather(Matrix<const T> from, T* pinned, Range elements);

// to = pinned + beta to. beta = 0 copies bit for bit, and does not read `to`.
template <class T>
void merge(const T* pinned, T beta, Matrix<T> to, Range elements);

extern int copy_style;

}  // namespace ferryblas::stream
