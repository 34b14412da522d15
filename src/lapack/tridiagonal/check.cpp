#include "lapack/self_check.h"
#include "lapack/tridiagonal/drivers.h"

namespace ferryblas::lapack::self_check {
namespace {

// The kernels are those of the families eigen and qr, whose checks take the full order.
template <class T>
double tridiagonal_error(Index full) {
  const Index order = std::min<Index>(full, 67);
  const Array<T> a(order, order), tau(order - 1, 1), z(order, order);
  const Array<Real<T>> d(order, 1), e(order - 1, 1);
  const Dense whole = dense(a.part(upper_triangle, Structure::hermitian));
  hetrd<T>(a.part(upper_triangle), d.data, e.data, tau.data);
  if (stedc<T>(order, d.data, e.data, z, false) != 0) return 1;
  ormtr<T>(false, false, a.part(upper_triangle), tau, z);
  return orthogonal_error(dense(z), diagonal(d) * adjoint(dense(z)), whole);
}

}  // namespace

constinit const SelfCheck tridiagonal{
    "sytrd, stedc", 35, [](Type type, Index order) {
      return with_type(type, [&]<class T>(T) { return tridiagonal_error<T>(order); });
    }};

}  // namespace ferryblas::lapack::self_check
