#include "lapack/self_check.h"
#include "lapack/stacks/drivers.h"

namespace ferryblas::lapack::self_check {
namespace {

constexpr Index members_checked = 5;

// The members are the array's blocks of columns.
template <class Element, class T>
Stack<Element> members_of(const Array<T>& array, Band band = {}) {
  const Index cols = array.cols / members_checked;
  return {array.part(band).col_block({0, cols}), array.rows * cols, members_checked};
}

// Each a is solved with, and a a' is factored. That factor's diagonal tells the determinant's size.
template <class T>
double stack_error(Index n) {
  const Array<T> as(n, n * members_checked), squares(n, as.cols), ls(n, as.cols);
  const Array<T> bs(n, 3 * members_checked), xs(n, bs.cols);
  const auto a = members_of<T>(as), square = members_of<T>(squares);
  const auto x = members_of<T>(xs), l = members_of<T>(ls);
  for (Index m = 0; m < members_checked; ++m) {
    for (Index i = 0; i < n; ++i) *a[m].address(i, (i + m) % n) += 20;  // so that rows are swapped
    for (Index e = 0; e < n * n; ++e) {
      T& sum = square[m].data[e] = 0;
      for (Index k = 0; k < n; ++k) sum += a[m](e % n, k) * conjugate(a[m](e / n, k));
    }
  }

  std::array<Delivery, 3> deliveries;
  std::array<Determinant<T>, members_checked> found{};
  solve(members_of<const T>(as), members_of<const T>(bs), x, deliveries[0]);
  determinants(members_of<const T>(as), found.data(), deliveries[1]);
  lapack::cholesky(members_of<const T>(squares, lower_triangle), l, deliveries[2]);
  for (const Delivery& delivery : deliveries) {
    if (std::ranges::count(delivery.is_doubtful, 0) != members_checked) return 1;
  }

  double worst = 0;
  for (Index m = 0; m < members_checked; ++m) {
    double log = 0;
    for (Index i = 0; i < n; ++i) log += std::log(std::real(l[m](i, i)));
    worst = worse(worst, std::abs(found[m].log / log - 1));
    worst = worse(worst, error(dense(a[m]) * dense(x[m]), dense(members_of<T>(bs)[m])));
    worst = worse(worst, error(dense(l[m]) * adjoint(dense(l[m])), dense(square[m])));
  }
  return worst;
}

}  // namespace

// The smaller members share a work-group.
constinit const SelfCheck stacks{"stacks of gesv, getrf, potrf", 5, [](Type type, Index order) {
                                   return with_type(type, [&]<class T>(T) {
                                     return worse(stack_error<T>(5),
                                                  stack_error<T>(std::min<Index>(order, 67)));
                                   });
                                 }};

}  // namespace ferryblas::lapack::self_check
