// Leaving NaN and Inf to the host. Libraries differ in what they make of them, and programs rely on
// their own library's answer.
#pragma once

#include <cmath>
#include <concepts>

#include "device/decline.h"
#include "lapack/device_matrices.h"

namespace ferryblas::lapack {

// Declines the call if x is NaN or Inf. With no host, it returns false in that case.
template <std::floating_point R>
bool decline_unless_finite(R x) {
  if (!std::isfinite(x)) device::decline("not finite");
  return std::isfinite(x);
}

// Makes the one element of `flag` infinite if `a` stores a NaN or an Inf.
template <class T>
void flag_not_finite(Job& job, const Resident<T>& a, const Resident<float>& flag) {
  constexpr Index share = 4096;  // of the elements, for each work-group
  const auto kernel = job.kernel<T>({"finite"}, "flag_not_finite");
  const bool lies_by_rows = a.rows == 1 || (a.cols > 1 && std::abs(a.col_stride) == 1);
  const Resident<T> view = lies_by_rows ? a.transposed() : a;
  job.launch(kernel, {ceil_div(view.rows * view.cols, share), 1}, view,
             static_cast<std::int32_t>(share), flag);
}

// The same for all that the views store. It reads each once, and waits for the device.
//
// A direct method should call it after its work, so that the work need not wait for the whole
// upload. An element that is updated in place stays NaN or Inf, so the results tell of the inputs
// that they have overwritten. An overflow is then left to the host too.
template <class... T>
bool decline_unless_finite(Job& job, const Resident<T>&... views) {
  const auto flag = job.upload(std::vector<float>{0});
  (flag_not_finite(job, views, flag), ...);
  return decline_unless_finite(job.read(flag).front());
}

}  // namespace ferryblas::lapack
