// A way around a flaw in OpenBLAS's SSE kernel for ssymv.
#include "fallback/compute.h"
#include "host/fortran.h"

namespace ferryblas::fallback {
namespace {

// A BLAS takes a vector by its lowest address, whichever way it runs.
template <class T>
T* lowest_address(const Matrix<T>& x) {
  return x.address(x.row_stride < 0 ? x.rows - 1 : 0, 0);
}

}  // namespace

// The host gets all but the first two rows and columns, which leaves it an order that it can do.
void avoid_flawed_ssymv(const host::Library& library, const Product<float>& p) {
  const Matrix<const float> a = p.a.is_lower() ? p.a : p.a.transposed();
  const auto x = [&](Index i) { return p.b.data[i * p.b.row_stride]; };
  const auto y = [&](Index i) -> float& { return p.c.data[i * p.c.row_stride]; };
  const Range rest{2, a.rows};
  if (!rest.empty()) {
    host::call_fortran(library.flawed_ssymv, 'L', rest.size(), p.alpha, a.address(2, 2),
                       a.col_stride, lowest_address(p.b.row_block(rest)), p.b.row_stride, p.beta,
                       lowest_address(p.c.row_block(rest)), p.c.row_stride);
  }

  const float* first = a.address(0, 0);
  const float* second = a.address(0, 1);
  const std::array factors{p.alpha * x(0), p.alpha * x(1)};
  std::array sums{first[0] * x(0) + first[1] * x(1), first[1] * x(0) + second[1] * x(1)};
  for (Index i = rest.begin; i < rest.end; ++i) {
    sums[0] += first[i] * x(i);
    sums[1] += second[i] * x(i);
    y(i) += first[i] * factors[0] + second[i] * factors[1];
  }
  for (const Index i : {0, 1}) y(i) = p.alpha * sums[i] + (p.beta == 0 ? 0 : p.beta * y(i));
}

}  // namespace ferryblas::fallback
