// Views of device memory, and how kernels receive them.
#pragma once

#include "core/matrix.h"
#include "device/program.h"

namespace ferryblas::runtime {

// So many elements into a device buffer.
struct Place {
  device::Memory buffer = nullptr;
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

// The bytes from a view's first element in memory to its last.
struct Footprint {
  device::Memory buffer = nullptr;
  Range bytes;

  bool overlaps(const Footprint& other) const {
    return buffer == other.buffer && !bytes.within(other.bytes).empty();
  }
};

template <class T>
Footprint footprint_of(const Resident<T>& view) {
  if (view.empty()) return {};
  Range elements{view.data.offset, view.data.offset + 1};
  for (const Index reach : {(view.rows - 1) * view.row_stride, (view.cols - 1) * view.col_stride}) {
    (reach < 0 ? elements.begin : elements.end) += reach;
  }
  constexpr Index size = sizeof(T);
  return {view.data.buffer, {elements.begin * size, elements.end * size}};
}

// A kernel's other arguments are plain values.
template <class Value>
requires(!requires(Value value) { value.data.buffer; }) Footprint
    footprint_of(const Value& /*value*/) {
  return {};
}

// A kernel takes a view as two arguments: the buffer, and the View of kernels/scalar.cl.
template <class T>
void append(device::Launch& launch, const Resident<T>& view) {
  struct View {
    std::int64_t offset, rows, cols, row_stride, col_stride;
    std::int64_t below, above, diagonal;
    std::int32_t structure, conjugated;
  };
  append(launch, view.data.buffer);
  append(launch, View{view.data.offset, view.rows, view.cols, view.row_stride, view.col_stride,
                      view.band.below, view.band.above, view.diagonal,
                      static_cast<std::int32_t>(view.structure), view.conjugated});
}

template <class T>
struct DeviceMatrix;

template <class T>
void append(device::Launch& launch, const DeviceMatrix<T>& matrix) {
  append(launch, static_cast<const Resident<T>&>(matrix));
}

}  // namespace ferryblas::runtime
