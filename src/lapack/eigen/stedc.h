// The eigenproblem of a real symmetric tridiagonal matrix, by divide and conquer. It takes the
// steps of LAPACK's stedc wherever they decide a sign or the order of equal values.
#pragma once

#include "lapack/device_matrices.h"
#include "lapack/eigen/tridiagonal.h"

namespace ferryblas::lapack {

// Finds all the values first, so that the caller can choose vectors by them. They are the same with
// vectors or without, and without them the work is quadratic.
template <class R>
class Stedc {
 public:
  // `t` is finite. If the matrix behind it is graded, `grading` is the ratio of its rows' scales,
  // and small values are then found to their own precision. Waits for the device.
  Stedc(Job& job, const Tridiagonal<R>& t, bool with_vectors, double grading = 1);

  // In ascending order. There are none if the QL iteration did not converge.
  const std::vector<R>& values() const { return values_; }

  // Sets the columns of z to the vectors of the values at the positions `wanted`.
  void form_vectors(Range wanted, const Resident<R>& z);

 private:
  template <class... Arguments>
  void launch(std::string_view name, Index groups, Index depth, const Arguments&... arguments);
  void find_values(Index depth);
  void multiply_halves(Index depth, const Resident<R>& u, const Resident<R>& z);
  Resident<std::int32_t> merges_at(Index depth) const;

  Job& job_;
  Index n_;
  std::vector<Level> levels_;
  DeviceMatrix<std::int32_t> merge_table_, integers_;
  DeviceMatrix<R> reals_;
  DeviceMatrix<R> q_;  // the vectors of the halves that are to be merged next
  std::vector<R> values_;
  std::vector<std::int32_t> places_;  // of each value, when each block was sorted on its own
};

}  // namespace ferryblas::lapack
