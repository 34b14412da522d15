#include "lapack/self_check.h"
#include "lapack/triangular/drivers.h"

namespace ferryblas::lapack::self_check {
namespace {

template <class T>
double triangular_error(Index order) {
  const Array<T> a(order, order, 100);
  const Matrix<T> triangle = a.part(upper_triangle);
  const Dense former = dense(triangle);
  if (trtri(triangle) != 0) return 1;
  return error(former * dense(triangle), identity(order));
}

}  // namespace

constinit const SelfCheck triangular{
    "trtri", 35, [](Type type, Index order) {
      return with_type(type, [&]<class T>(T) { return triangular_error<T>(order); });
    }};

}  // namespace ferryblas::lapack::self_check
