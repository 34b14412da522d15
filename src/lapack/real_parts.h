#pragma once

#include "lapack/device_matrices.h"

namespace ferryblas::lapack {

// So that a complex matrix can receive real vectors.
template <class T>
Resident<Real<T>> real_parts(const Resident<T>& a) {
  constexpr Index each = parts(type_of<T>);
  const runtime::Place first{a.data.buffer, each * a.data.offset};
  return {first, a.rows, a.cols, each * a.row_stride, each * a.col_stride};
}

}  // namespace ferryblas::lapack
