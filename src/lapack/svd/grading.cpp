#include "lapack/svd/grading.h"

#include <cmath>

#include "device/decline.h"
#include "lapack/svd/bdsdc.h"

namespace ferryblas::lapack {
namespace {

// Whether a column whose elements are all below `bound` is among the min(m, n) largest. A smaller
// one makes no singular value small, and a zero column has no digits to lose.
template <class T>
bool has_small_column(Job& job, const Resident<T>& a, Real<T> bound) {
  const auto measure = job.kernel<T>({"group", "elements"}, "measure_columns");
  const Index rank = std::min(a.rows, a.cols);
  Index large = 0, small = 0;
  // In pieces, since the first few columns of a wide matrix are usually enough.
  for (const Range cols : pieces(a.cols, 2 * rank + 4096)) {
    const auto maxima = job.allocate<Real<T>>(cols.size());
    job.launch(measure, {cols.size(), 1}, a.col_block(cols), std::int32_t{0}, maxima);
    for (const Real<T> size : job.read(maxima)) {
      if (size > 0) ++(size < bound ? small : large);
    }
    if (large >= rank) return false;
  }
  return small > 0;
}

template <class T>
bool is_upper_bidiagonal(Job& job, const Resident<T>& a) {
  return largest(job, strictly_lower(a)) == 0 && largest(job, with_band(a, {.below = -2})) == 0;
}

}  // namespace

template <class T>
void decline_if_graded(Job& job, bool host_rotates_vectors, const Resident<T>& a) {
  using Limits = std::numeric_limits<Real<T>>;
  if (!device::HostStandsBy::is_ready()) return;
  const bool loses_vectors = host_rotates_vectors && std::min(a.rows, a.cols) > largest_svd_leaf;
  // A row or column of this size would lose a third of its digits to divide and conquer. Or its
  // last digits could not be squared: see LEAST_SQUARES_SUM in lapack/qr/reflector.cl.
  const Real<T> bound = loses_vectors
                            ? std::cbrt(Limits::epsilon())
                            : std::sqrt(Limits::min() / Limits::epsilon()) / Limits::epsilon();
  if (has_small_column(job, a, bound) || has_small_column(job, a.transposed(), bound)) {
    device::decline("graded");
  }
  if (loses_vectors && (is_upper_bidiagonal(job, a) || is_upper_bidiagonal(job, a.transposed()))) {
    device::decline("bidiagonal");
  }
}

#define INSTANTIATE(T) template void decline_if_graded(Job&, bool, const Resident<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
