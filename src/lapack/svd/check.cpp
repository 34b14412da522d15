#include "lapack/orthogonal.h"
#include "lapack/self_check.h"

namespace ferryblas::lapack::self_check {
namespace {

// Half of its singular values are zero, and their vectors take a way of their own.
template <class T>
double svd_error(Index order) {
  const Index rows = std::min<Index>(order, 171);
  const Index cols = std::min<Index>(order, 141);
  Array<T> a(rows, cols);
  std::fill(a.elements.begin() + rows * (cols / 2), a.elements.end(), T{0});
  const Array<T> u(rows, cols);
  const Array<T> vh(cols, cols);
  const Array<Real<T>> values(cols, 1);
  const Array<Real<T>> values_alone(cols, 1);
  gesvd<T>(a, values, u, vh);
  gesvd<T>(a, values_alone, {}, {});
  return worse(orthogonal_error(dense(u), diagonal(values) * dense(vh), dense(a)),
               error(dense(values_alone), dense(values)));
}

// The solution meets the normal equations.
template <class T>
double least_squares_error(Index order) {
  const Index cols = std::min<Index>(order, 71);
  const Array<T> a(order, cols);
  const Array<T> b(order, 3);
  const Array<Real<T>> values(cols, 1);
  const Dense right = adjoint(dense(a)) * dense(b);
  Index rank = 0;
  gelsd<T>(a, b, -1, values, rank);
  return error(adjoint(dense(a)) * (dense(a) * dense(b.row_block({0, cols}))), right);
}

}  // namespace

constinit const SelfCheck svd{"gesvd, gelsd", 35, [](Type type, Index order) {
                                return with_type(type, [&]<class T>(T) {
                                  return worse(svd_error<T>(order), least_squares_error<T>(order));
                                });
                              }};

}  // namespace ferryblas::lapack::self_check
