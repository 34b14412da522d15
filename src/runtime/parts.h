// The parts of a matrix that factorizations speak of, for views of the host or of the device.
#pragma once

#include <vector>

#include "core/matrix.h"

namespace ferryblas::runtime {

// The main diagonal of the result starts in the corner of `a`, wherever that block was cut from.
template <class T, class Address>
Matrix<T, Address> with_band(Matrix<T, Address> a, Band band,
                             Structure structure = Structure::general) {
  a.band = band;
  a.diagonal = 0;
  a.structure = structure;
  return a;
}

auto dense(const auto& a) { return with_band(a, {}); }
auto lower(const auto& a) { return with_band(a, lower_triangle); }
auto upper(const auto& a) { return with_band(a, upper_triangle); }
auto strictly_lower(const auto& a) { return with_band(a, {.above = -1}); }
auto unit_lower(const auto& a) { return with_band(a, {.above = -1}, Structure::unit); }
auto hermitian(const auto& half) { return with_band(half, half.band, Structure::hermitian); }
auto adjoint(const auto& a) { return a.transposed().conjugated_if(true); }

// As a column.
template <class T, class Address>
Matrix<T, Address> diagonal_of(const Matrix<T, Address>& a) {
  Matrix<T, Address> column{a.data, std::min(a.rows, a.cols), 1, a.row_stride + a.col_stride};
  return column.conjugated_if(a.conjugated);
}

// Consecutive ranges up to `end`, all but the last `width` long.
inline std::vector<Range> pieces(Index end, Index width) {
  std::vector<Range> all;
  for_each_piece({0, end}, width, [&](Range piece) { all.push_back(piece); });
  return all;
}

}  // namespace ferryblas::runtime
