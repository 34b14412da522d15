// What the factorizations share: they go through wide panels, and through each in narrow ones.
#pragma once

#include <bit>
#include <cmath>

#include "lapack/device_matrices.h"

namespace ferryblas::lapack {

// Wide enough for the updates to run at the rate of a large product, and for the first panel to
// take as long as the rest of the upload.
template <class T>
Index wide_panel(Job& job, Index order) {
  const Index efficient = std::min(resident::efficient_depth(job, type_of<T>, order), order / 2);
  return std::min<Index>(round_up(std::max(ceil_div(order, 8), efficient), 128), 2048);
}

// The largest square that a kernel's work-group holds, as lapack/cholesky/square.cl has it.
template <class T>
Index order_in_registers(const device::GroupKernel& kernel) {
  const auto side = std::bit_floor(static_cast<std::size_t>(std::sqrt(kernel.group)));
  return static_cast<Index>(side) * 8 / parts(type_of<T>);
}

// LAPACK's info for a column of pivots: the place of the first bad one, counted from 1, or 0.
template <class T>
Index first_bad(const Matrix<T>& pivots, auto is_bad) {
  for (Index i = 0; i < pivots.rows; ++i) {
    if (is_bad(*pivots.address(i, 0))) return i + 1;
  }
  return 0;
}

// The same for the diagonal of a device matrix. It waits for the device.
template <class T>
Index first_bad(Job& job, const Resident<T>& a, auto is_bad) {
  const auto diagonal = job.allocate<T>(std::min(a.rows, a.cols));
  copy(job, diagonal_of(a), diagonal);
  const std::vector<T> pivots = job.read(diagonal);
  return first_bad(Matrix<const T>{pivots.data(), diagonal.rows, 1}, is_bad);
}

// The info of a routine that is given a triangle: the place of the first zero on its diagonal.
template <class T>
Index first_zero_pivot(const Matrix<T>& a) {
  if (a.structure == Structure::unit) return 0;
  return first_bad(diagonal_of(a), [](T pivot) { return pivot == T{0}; });
}

}  // namespace ferryblas::lapack
