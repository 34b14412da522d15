// The triangle of a Schur form. A real one has a 2 x 2 block for each pair of complex eigenvalues.
#pragma once

#include "lapack/device_matrices.h"

namespace ferryblas::lapack {

template <class T, class Address>
Matrix<T, Address> quasi_upper(const Matrix<T, Address>& a) {
  return with_band(a, {.below = is_complex<std::remove_const_t<T>> ? 0 : 1});
}

// Where each diagonal block of an upper quasi-triangle starts, and then its order. It waits for the
// device.
template <class T>
std::vector<std::int32_t> block_starts(Job& job, const Resident<T>& t) {
  std::vector<T> joins(t.rows);
  if (!is_complex<T> && t.rows > 1) {
    const auto subdiagonal = job.allocate<T>(t.rows - 1);
    copy(job, diagonal_of(t.row_block({1, t.rows})), subdiagonal);
    joins = job.read(subdiagonal);
  }
  std::vector<std::int32_t> starts{0};
  for (Index i = 0; i < t.rows; starts.push_back(i))
    i += i + 1 < t.rows && joins[i] != T{0} ? 2 : 1;
  return starts;
}

}  // namespace ferryblas::lapack
