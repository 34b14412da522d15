// What a view stores.
#pragma once

#include <algorithm>

#include "core/matrix.h"

namespace ferryblas {

template <class T, class Address>
Index stored_count(const Matrix<T, Address>& m) {
  const auto triangle = [](__int128 side) { return side > 0 ? side * (side + 1) / 2 : 0; };
  const auto trapezoid = [&](Index width) { return triangle(width) - triangle(width - m.rows); };
  // The elements on or above the diagonal j - i = distance.
  const auto from = [&](Index distance) {
    distance = std::clamp(distance, -m.rows, m.cols);
    return trapezoid(m.cols - distance) - trapezoid(-distance);
  };
  return static_cast<Index>(from(m.diagonal - m.band.below) - from(m.diagonal + m.band.above + 1));
}

template <class T>
bool is_triangle(const Matrix<T>& m) {
  return !m.is_dense() && !m.is_mirrored();
}

}  // namespace ferryblas
