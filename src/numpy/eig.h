// The loops of eig and eigvals, whose results are complex whatever the input.
#pragma once

#include "lapack/schur/cost.h"
#include "lapack/schur/drivers.h"
#include "numpy/linalg.h"

namespace ferryblas::numpy {

inline Matrix<double> real_parts(const Matrix<Complex128>& a) {
  return {reinterpret_cast<double*>(a.data), a.rows, a.cols, 2 * a.row_stride, 2 * a.col_stride};
}

// The real parts of `v` hold the vectors of a real geev, where a conjugate pair shares two columns.
inline void expand_pairs(const Matrix<Complex128>& v, const std::vector<double>& imaginary_parts) {
  for (Index i = 0; i < v.rows; ++i) {
    for (Index j = 0; j < v.cols; ++j) {
      Complex128& element = *v.address(i, j);
      const bool begins_pair = imaginary_parts[j] != 0;
      element.imag(begins_pair ? v.address(i, j + 1)->real() : 0);
      if (begins_pair) *v.address(i, ++j) = std::conj(element);
    }
  }
}

template <class T>
bool eig(const Loop& loop) {
  const Index n = loop.rows(0), sides = loop.operands() - 2;
  const auto on_device = [&](Index i) {
    const auto v = sides > 0 ? loop.stack<Complex128>(2)[i] : Matrix<Complex128>{};
    std::vector<T> values(n);
    std::vector<double> imaginary_parts(n);
    if constexpr (is_complex<T>) {
      lapack::geev<T>(loop.stack<T>(0)[i], {values.data()}, {}, v, nullptr);
    } else {
      lapack::geev<T>(loop.stack<T>(0)[i], {values.data(), imaginary_parts.data()}, {},
                      real_parts(v), nullptr);
      expand_pairs(v, imaginary_parts);
    }
    const auto w = loop.stack<Complex128>(1)[i];
    for (Index j = 0; j < n; ++j) {
      *w.address(j, 0) = {std::real(values[j]),
                          is_complex<T> ? std::imag(values[j]) : imaginary_parts[j]};
    }
  };
  return route_members<T>(
      loop, {n, n}, [&] { return cost::geev(n, sides); }, on_device);
}

}  // namespace ferryblas::numpy
