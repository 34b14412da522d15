#include "lapack/qr/drivers.h"
#include "lapack/self_check.h"

namespace ferryblas::lapack::self_check {
namespace {

template <class T>
double qr_error(Index order) {
  const Index cols = std::min<Index>(order, 171);
  const Array<T> a(order, cols);
  const Array<T> tau(cols, 1);
  const Dense former = dense(a);
  geqrf<T>(a, tau);
  const Dense r = dense(a.part(upper_triangle).row_block({0, cols}));
  orgqr<T>(a, tau, a);
  return orthogonal_error(dense(a), r, former);
}

}  // namespace

constinit const SelfCheck qr{"geqrf, orgqr", 131, [](Type type, Index order) {
                               return with_type(type,
                                                [&]<class T>(T) { return qr_error<T>(order); });
                             }};

}  // namespace ferryblas::lapack::self_check
