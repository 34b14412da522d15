#include "lapack/eigen/eigen.h"
#include "lapack/self_check.h"

namespace ferryblas::lapack::self_check {
namespace {

template <class T>
double eigen_error(Index order) {
  const Array<T> a(order, order);
  // Graded, so that the small values are refined.
  for (Index j = 0; j < order; ++j) *a.address(order - 1, j) /= 256;
  const Array<T> vectors(order, order);
  const Array<Real<T>> values(order, 1);
  const Array<Real<T>> values_alone(order, 1);
  Index found = 0;
  const Range all = a.all_rows();
  constexpr Method method = Method::inverse_iteration;  // which takes one more kernel
  if (heev<T>(a.part(lower_triangle), all, found, values.data, vectors, method) != 0) return 1;
  if (heev<T>(a.part(lower_triangle), all, found, values_alone.data, {}) != 0) return 1;
  const Dense q = dense(vectors);
  const Dense whole = dense(a.part(lower_triangle, Structure::hermitian));
  return worse(orthogonal_error(q, diagonal(values) * adjoint(q), whole),
               error(dense(values_alone), dense(values)));
}

}  // namespace

constinit const SelfCheck eigen{"syev, heev", 35, [](Type type, Index order) {
                                  return with_type(
                                      type, [&]<class T>(T) { return eigen_error<T>(order); });
                                }};

}  // namespace ferryblas::lapack::self_check
