#include "lapack/self_check.h"
#include "lapack/sylvester/drivers.h"

namespace ferryblas::lapack::self_check {
namespace {

template <class T>
double sylvester_error(Index order) {
  const Index cols = std::min<Index>(order, 37);
  const Array<T> a(order, order, 30), b(cols, cols, 30), c(order, cols);
  const Dense given = dense(c);
  const Band band{.below = is_complex<T> ? 0 : 1};
  for (const Array<T>* factor : {&a, &b}) {
    for (Index j = 1; j + 1 < factor->cols; j += 2) *factor->address(j + 1, j) = 0;
  }
  Real<T> scale = 0;
  if (trsyl<T>(false, true, 1, a, b, c, scale) != 0 || scale != 1) return 1;
  const Dense x = dense(c);
  return error(dense(a.part(band)) * x + x * adjoint(dense(b.part(band))), given);
}

}  // namespace

constinit const SelfCheck sylvester{
    "trsyl, trsyl3", 3, [](Type type, Index order) {
      return with_type(type, [&]<class T>(T) { return sylvester_error<T>(order); });
    }};

}  // namespace ferryblas::lapack::self_check
