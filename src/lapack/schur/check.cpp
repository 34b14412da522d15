#include "lapack/schur/drivers.h"
#include "lapack/self_check.h"

namespace ferryblas::lapack::self_check {
namespace {

template <class T>
double schur_error(Index order) {
  const Array<T> a(order, order), vectors(order, order), values(order, 1);
  const Array<Real<T>> imaginary_parts(order, 1);
  const Dense former = dense(a);
  if (geev<T>(a, {values.data, imaginary_parts.data}, {}, vectors, nullptr) != 0) return 1;
  Dense blocks = diagonal(values);
  for (Index k = 0; k + 1 < order && !is_complex<T>; ++k) {
    const double part = imaginary_parts(k, 0);
    if (part > 0) blocks(k, k + 1) = part, blocks(k + 1, k) = -part;
  }
  const Dense v = dense(vectors);
  return error(former * v, v * blocks);
}

}  // namespace

constinit const SelfCheck schur{"hseqr, gees, geev", 31, [](Type type, Index order) {
                                  return with_type(
                                      type, [&]<class T>(T) { return schur_error<T>(order); });
                                }};

}  // namespace ferryblas::lapack::self_check
