// Sylvester's equation on device matrices.
#pragma once

#include "lapack/sylvester/quasi_triangle.h"

namespace ferryblas::lapack {

// The operator x -> a x + sign x b, where a and b are quasi-triangles, upper or lower.
template <class T>
class Sylvester {
 public:
  // It declines NaN and Inf, and waits for the device.
  Sylvester(Job& job, const Resident<T>& a, Real<T> sign, const Resident<T>& b);

  // Overwrites c with the solution, which may overflow.
  void solve(Resident<T> c) const;

  // Solves for the returned multiple of c, which is below 1 only to keep x in range. It declines
  // that case.
  Real<T> solve_in_range(const Resident<T>& c, const Resident<T>& x) const;

  // Whether a solve has met eigenvalues so close that it moved them apart. It waits for the device.
  bool was_perturbed() const { return job_.read(is_raised_).front() != 0; }

 private:
  // One of the two, with the order of its rows and columns reversed if that makes it upper.
  struct Factor {
    bool is_reversed;
    Resident<T> upper;
    DeviceMatrix<std::int32_t> starts;

    Factor(Job& job, const Resident<T>& given);
  };

  Job& job_;
  Factor left_;  // the transpose of a
  Factor right_;
  DeviceMatrix<T> a_;
  DeviceMatrix<T> b_;
  DeviceMatrix<std::int32_t> is_raised_;
  Real<T> tiny_;  // its reciprocal is the largest element that a solution may have
  Real<T> least_pivot_;
};

}  // namespace ferryblas::lapack
