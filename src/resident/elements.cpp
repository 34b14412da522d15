// The operations that visit each element once.
#include <cassert>
#include <cmath>

#include "resident/blas.h"

namespace ferryblas::resident {
namespace {

// As kernels/elements.cl has it.
constexpr Index square = 32;

template <class T>
device::GroupKernel kernel(Job& job, std::string_view name) {
  return job.kernel<T>({"group", "elements"}, name);
}

template <class T>
device::Extents squares_of(const Resident<T>& a) {
  return {ceil_div(a.rows, square) * ceil_div(a.cols, square), 1};
}

template <class T>
bool lies_by_rows(const Resident<T>& a) {
  return a.cols > 1 && std::abs(a.col_stride) < std::abs(a.row_stride);
}

template <class T>
Real<T> largest_measure(Job& job, const Resident<T>& a, bool adds) {
  const auto columns = job.allocate<Real<T>>(a.cols);
  job.launch(kernel<T>(job, "measure_columns"), {a.cols, 1}, a, std::int32_t{adds}, columns);
  Real<T> most = 0;
  for (const Real<T> size : job.read(columns)) most = size > most || std::isnan(size) ? size : most;
  return most;
}

}  // namespace

template <class T>
void add(Job& job, Factor<T> alpha, const Resident<T>& from, Factor<T> beta, const Resident<T>& to,
         Index layers) {
  assert(from.rows == to.rows && from.cols == to.cols && !to.conjugated);
  const auto along = [&](const Resident<T>& a) { return lies_by_rows(to) ? a.transposed() : a; };
  job.launch(kernel<T>(job, "add"), squares_of(to), alpha, along(from),
             static_cast<std::int32_t>(layers), beta, along(to));
}

template <class T>
void fill(Job& job, Factor<T> off_diagonal, Factor<T> diagonal, const Resident<T>& a) {
  job.launch(kernel<T>(job, "fill"), squares_of(a), off_diagonal, diagonal,
             lies_by_rows(a) ? a.transposed() : a);
}

template <class T>
Real<T> largest(Job& job, const Resident<T>& a) {
  return largest_measure(job, lies_by_rows(a) ? a.transposed() : a, false);
}

template <class T>
Real<T> one_norm(Job& job, const Resident<T>& a) {
  return largest_measure(job, a, true);
}

#define INSTANTIATE(T)                                                                          \
  template void add(Job&, Factor<T>, const Resident<T>&, Factor<T>, const Resident<T>&, Index); \
  template void fill(Job&, Factor<T>, Factor<T>, const Resident<T>&);                           \
  template Real<T> largest(Job&, const Resident<T>&);                                           \
  template Real<T> one_norm(Job&, const Resident<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::resident
