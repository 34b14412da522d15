#include "lapack/cholesky/drivers.h"
#include "lapack/self_check.h"

namespace ferryblas::lapack::self_check {
namespace {

template <class T>
double cholesky_error(Index order) {
  const Array<T> a(order, order, 100);
  const Matrix<T> whole = a.part(lower_triangle, Structure::hermitian);
  const Dense former = dense(whole);
  if (potrf(a.part(lower_triangle)) != 0) return 1;
  const Dense factor = dense(a.part(lower_triangle));
  if (potri(a.part(lower_triangle)) != 0) return 1;
  return worse(error(factor * adjoint(factor), former),
               error(former * dense(whole), identity(order)));
}

}  // namespace

constinit const SelfCheck cholesky{
    "potrf, potri", 35, [](Type type, Index order) {
      return with_type(type, [&]<class T>(T) { return cholesky_error<T>(order); });
    }};

}  // namespace ferryblas::lapack::self_check
