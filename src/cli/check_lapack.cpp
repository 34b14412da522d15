// Each factorization is judged by its residual, at sizes that take several panels.
#include <cmath>

#include "cli/check.h"
#include "lapack/solvers.h"

namespace ferryblas::cli {
namespace {

constexpr Index order = 301;

// The estimate of the reciprocal condition is at least the true one, and seldom far above it.
template <class T>
double lu() {
  Array<T> a(order, order);
  for (Index i = 0; i < order; ++i)
    *a.address(i, (i + 7) % order) += 100;  // so that rows are swapped
  const Array<T> b(order, 9);
  const Dense former_a = dense(a);
  const Dense former_b = dense(b);
  std::vector<std::int32_t> pivots(order);
  if (lapack::gesv<T>(a, {pivots.data(), false}, b) != 0) return 1;
  const double estimate = lapack::gecon<T>(lapack::Norm::one, a, 1);
  if (lapack::getri<T>(a, {pivots.data(), false}) != 0) return 1;

  double norm_of_inverse = 0;
  for (Index j = 0; j < order; ++j) {
    double sum = 0;
    for (Index i = 0; i < order; ++i) sum += std::abs(a(i, j));
    norm_of_inverse = std::max(norm_of_inverse, sum);
  }
  if (!(std::abs(estimate * norm_of_inverse - 2) < 1.01)) return 1;
  return worse(error(former_a * dense(b), former_b), error(former_a * dense(a), identity(order)));
}

template <class T>
double cholesky() {
  const Array<T> a(order, order, 100);
  const Matrix<T> whole = a.part(lower_triangle, Structure::hermitian);
  const Dense former = dense(whole);
  if (lapack::potrf(a.part(lower_triangle)) != 0) return 1;
  const Dense factor = dense(a.part(lower_triangle));
  if (lapack::potri(a.part(lower_triangle)) != 0) return 1;
  return worse(error(factor * adjoint(factor), former),
               error(former * dense(whole), identity(order)));
}

}  // namespace

std::vector<Check> lapack_checks(Type type) {
  return with_type(type, []<class T>(T) {
    return std::vector<Check>{{"gesv, gecon, getri", lu<T>}, {"potrf, potri", cholesky<T>}};
  });
}

}  // namespace ferryblas::cli
