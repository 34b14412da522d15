// What one pass over a Hermitian matrix tells about how to solve it, and whether to.
#pragma once

#include <cmath>

#include "lapack/driver.h"

namespace ferryblas::lapack {

template <class R>
struct Inspection {
  R largest = 0;       // the magnitude of an element. If it is not finite, the rest means nothing
  double grading = 1;  // the ratio of the largest scale of a row to the smallest that is not 0
  bool is_tridiagonal = true;
};

// Of the lower triangle of `a`. It waits for the device.
//
// In D B D, with a diagonal D and the elements of B about 1, the scale of row i is D(i)^2. The
// diagonal tells it unless B(i, i) is small by chance. So does the row's largest element, which is
// about D(i) times the largest of D.
template <class T>
Inspection<Real<T>> inspect(Job& job, const Resident<T>& a) {
  using R = Real<T>;
  const Index n = a.rows;
  const auto columns = job.allocate<R>(n, 3);
  job.launch(job.kernel<T>({"group", "inspect"}, "measure_rows"), {n, 1}, hermitian(lower(a)),
             columns);
  const std::vector<R> sizes = job.read(columns);

  Inspection<R> found;
  for (Index i = 0; i < n; ++i) {
    if (!std::isfinite(sizes[i])) return {.largest = sizes[i]};
    found.largest = std::max(found.largest, sizes[i]);
    found.is_tridiagonal = found.is_tridiagonal && sizes[i + 2 * n] == 0;
  }
  double least = 1;
  for (Index i = 0; i < n; ++i) {
    if (sizes[i] == 0) continue;
    const double row = sizes[i] / double{found.largest};
    least = std::min(least, std::max(row * row, sizes[i + n] / double{found.largest}));
  }
  found.grading = 1 / std::max(least, std::numeric_limits<double>::min());
  return found;
}

}  // namespace ferryblas::lapack
