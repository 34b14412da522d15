// What one pass over a Hermitian matrix tells about how to solve it, and whether to.
#pragma once

#include <cmath>

#include "lapack/driver.h"

namespace ferryblas::lapack {

template <class R>
struct Inspection {
  R largest = 0;       // the magnitude of an element. If it is not finite, the rest means nothing
  double grading = 1;  // the ratio of the largest scale of a row to the smallest that is not 0
  bool is_tridiagonal = false;  // and not diagonal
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
  const auto size = [&](Index row, Index distance) { return sizes[row + distance * n]; };

  Inspection<R> found;
  for (Index distance = 0; distance < 3; ++distance) {
    for (Index i = 0; i < n; ++i) {
      if (!std::isfinite(size(i, distance))) return {.largest = size(i, distance)};
      found.largest = std::max(found.largest, size(i, distance));
      if (size(i, distance) != 0) found.is_tridiagonal = distance == 1;
    }
  }
  double least = 1;
  for (Index i = 0; i < n; ++i) {
    const double most = std::max({size(i, 0), size(i, 1), size(i, 2)});
    if (most == 0) continue;
    const double row = most / found.largest, diagonal = double{size(i, 0)} / found.largest;
    least = std::min(least, std::max(row * row, diagonal));
  }
  found.grading = 1 / std::max(least, std::numeric_limits<double>::min());
  return found;
}

}  // namespace ferryblas::lapack
