#include "lapack/hessenberg/drivers.h"
#include "lapack/self_check.h"

namespace ferryblas::lapack::self_check {
namespace {

template <class T>
double hessenberg_error(Index order) {
  const Array<T> a(order, order), tau(order - 1, 1);
  const Dense former = dense(a);
  gehrd<T>(a, a.all_rows(), tau);
  const Dense h = dense(a.part({.below = 1}));
  orghr<T>(a, a.all_rows(), tau);
  const Dense q = dense(a);
  return orthogonal_error(q, h * adjoint(q), former);
}

}  // namespace

constinit const SelfCheck hessenberg{
    "gehrd, orghr", 71, [](Type type, Index order) {
      return with_type(type, [&]<class T>(T) { return hessenberg_error<T>(order); });
    }};

}  // namespace ferryblas::lapack::self_check
