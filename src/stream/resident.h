// Views of device memory, and how kernels receive them.
#pragma once

#include "core/matrix.h"
#include "device/program.h"

namespace ferryblas::stream {

// So many elements into a device buffer.
struct Place {
  cl_mem buffer = nullptr;
  Index offset = 0;

  friend Place operator+(Place place, Index by) { return {place.buffer, place.offset + by}; }
};

template <class T>
using Resident = Matrix<T, Place>;

// A twin of `host` that takes rows x cols elements from `start`, without gaps. It has the same
// band and flags and the same order in memory, so that copies between the two run straight.
template <class T>
Resident<std::remove_const_t<T>> image_of(const Matrix<T>& host, Place start) {
  if (!host.is_column_major()) {
    const Matrix<T> turned = host.transposed();
    if (turned.is_column_major()) return image_of(turned, start).transposed();
  }
  Resident<std::remove_const_t<T>> image{start, host.rows, host.cols, 1, host.rows};
  if (host.row_stride < 0) image = image.reversed();
  image.band = host.band;
  image.diagonal = host.diagonal;
  image.structure = host.structure;
  image.conjugated = host.conjugated;
  return image;
}

// A kernel takes a view as two arguments: the buffer, and the View of kernels/scalar.cl.
template <class T>
void append(device::Launch& launch, const Resident<T>& view) {
  struct View {
    cl_long offset, rows, cols, row_stride, col_stride;
    cl_long below, above, diagonal;
    cl_int structure, conjugated;
  };
  append(launch, view.data.buffer);
  append(launch, View{view.data.offset, view.rows, view.cols, view.row_stride, view.col_stride,
                      view.band.below, view.band.above, view.diagonal,
                      static_cast<cl_int>(view.structure), view.conjugated});
}

}  // namespace ferryblas::stream
