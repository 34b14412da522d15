#include "lapack/lu/drivers.h"
#include "lapack/self_check.h"

namespace ferryblas::lapack::self_check {
namespace {

// The estimate of the reciprocal condition is at least the true one, and seldom far above it.
template <class T>
double lu_error(Index order) {
  Array<T> a(order, order);
  for (Index i = 0; i < order; ++i)
    *a.address(i, (i + 7) % order) += 100;  // so that rows are swapped
  const Array<T> b(order, 9);
  const Dense former_a = dense(a);
  const Dense former_b = dense(b);
  std::vector<std::int32_t> pivots(order);
  if (gesv<T>(a, {pivots.data(), false}, b) != 0) return 1;
  const double estimate = gecon<T>(Norm::one, a, 1);
  if (getri<T>(a, {pivots.data(), false}) != 0) return 1;

  double norm_of_inverse = 0;
  for (Index j = 0; j < order; ++j) {
    double sum = 0;
    for (Index i = 0; i < order; ++i) sum += std::abs(a(i, j));
    norm_of_inverse = std::max(norm_of_inverse, sum);
  }
  if (!(std::abs(estimate * norm_of_inverse - 2) < 1.01)) return 1;
  return worse(error(former_a * dense(b), former_b), error(former_a * dense(a), identity(order)));
}

}  // namespace

constinit const SelfCheck lu{"gesv, gecon, getri", 35, [](Type type, Index order) {
                               return with_type(type,
                                                [&]<class T>(T) { return lu_error<T>(order); });
                             }};

}  // namespace ferryblas::lapack::self_check
