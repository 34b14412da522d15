#include "lapack/indefinite/drivers.h"
#include "lapack/self_check.h"

namespace ferryblas::lapack::self_check {
namespace {

// Large elements on the antidiagonal make the matrix well conditioned, and call for 2 x 2 pivots.
template <class T>
double indefinite_error(Index order) {
  const Array<T> a(order, order), b(order, 3);
  for (Index i = 0; i < order; ++i) *a.address(i, order - 1 - i) += 100;
  const Matrix<T> half = a.part(lower_triangle, Structure::hermitian);
  const Dense whole = dense(half), given = dense(b);
  std::vector<std::int32_t> pivots(order);
  if (sysv<T>(half, {pivots.data(), false}, b) != 0) return 1;
  return error(whole * dense(b), given);
}

}  // namespace

constinit const SelfCheck indefinite{
    "sysv, hesv", 131, [](Type type, Index order) {
      return with_type(type, [&]<class T>(T) { return indefinite_error<T>(order); });
    }};

}  // namespace ferryblas::lapack::self_check
