#include "lapack/self_check.h"
#include "lapack/svd/drivers.h"

namespace ferryblas::lapack::self_check {
namespace {

// The matrix is wide, which takes kernels of its own, and has zero singular values, which deflate.
template <class T>
double svd_error(Index order) {
  const Index rows = std::min<Index>(order, 141);
  const Index cols = std::min<Index>(order, 171);
  Array<T> a(rows, cols, 4);  // so that it is scaled
  std::fill(a.elements.begin() + rows * (cols / 2), a.elements.end(), T{0});
  const Array<T> u(rows, rows);
  const Array<T> vh(rows, cols);
  const Array<Real<T>> values(rows, 1);
  const Array<Real<T>> values_alone(rows, 1);
  gesvd<T>(HostSvd::divide_and_conquer, a, values, u, vh);
  gesvd<T>(HostSvd::divide_and_conquer, a, values_alone, {}, {});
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
  gelsd<T>(a, b, b.row_block({0, cols}), b.row_block({cols, order}), -1, values, rank);
  return error(adjoint(dense(a)) * (dense(a) * dense(b.row_block({0, cols}))), right);
}

}  // namespace

constinit const SelfCheck svd{"gesvd, gelsd", 35, [](Type type, Index order) {
                                return with_type(type, [&]<class T>(T) {
                                  return worse(svd_error<T>(order), least_squares_error<T>(order));
                                });
                              }};

}  // namespace ferryblas::lapack::self_check
