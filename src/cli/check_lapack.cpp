// Each factorization is judged by its residual, at sizes that take several panels.
#include <cmath>

#include "cli/check.h"
#include "lapack/eigen/eigen.h"
#include "lapack/orthogonal.h"
#include "lapack/solvers.h"

namespace ferryblas::cli {
namespace {

constexpr Index order = 301;

// The estimate of the reciprocal condition is at least the true one, and seldom far above it.
template <class T>
double lu() {
  Array<T> a(order, order);
  for (Index i = 0; i < order; ++i)
    *a.address(i, (i + 7) % order) += 100;  // so that rows are swapped
  const Array<T> b(order, 9);
  const Dense former_a = dense(a);
  const Dense former_b = dense(b);
  std::vector<std::int32_t> pivots(order);
  if (lapack::gesv<T>(a, {pivots.data(), false}, b) != 0) return 1;
  const double estimate = lapack::gecon<T>(lapack::Norm::one, a, 1);
  if (lapack::getri<T>(a, {pivots.data(), false}) != 0) return 1;

  double norm_of_inverse = 0;
  for (Index j = 0; j < order; ++j) {
    double sum = 0;
    for (Index i = 0; i < order; ++i) sum += std::abs(a(i, j));
    norm_of_inverse = std::max(norm_of_inverse, sum);
  }
  if (!(std::abs(estimate * norm_of_inverse - 2) < 1.01)) return 1;
  return worse(error(former_a * dense(b), former_b), error(former_a * dense(a), identity(order)));
}

template <class T>
double cholesky() {
  const Array<T> a(order, order, 100);
  const Matrix<T> whole = a.part(lower_triangle, Structure::hermitian);
  const Dense former = dense(whole);
  if (lapack::potrf(a.part(lower_triangle)) != 0) return 1;
  const Dense factor = dense(a.part(lower_triangle));
  if (lapack::potri(a.part(lower_triangle)) != 0) return 1;
  return worse(error(factor * adjoint(factor), former),
               error(former * dense(whole), identity(order)));
}

// Of a factorization a = q r, where q should have orthonormal columns.
double orthogonal_error(const Dense& q, const Dense& r, const Dense& a) {
  return worse(error(q * r, a), error(adjoint(q) * q, identity(q.cols)));
}

template <class R>
Dense diagonal(const Array<R>& values) {
  Dense whole{values.rows, values.rows};
  for (Index i = 0; i < values.rows; ++i) whole(i, i) = values(i, 0);
  return whole;
}

template <class T>
double qr() {
  constexpr Index cols = 171;
  const Array<T> a(order, cols);
  const Array<T> tau(cols, 1);
  const Dense former = dense(a);
  lapack::geqrf<T>(a, tau);
  const Dense r = dense(a.part(upper_triangle).row_block({0, cols}));
  lapack::orgqr<T>(a, tau);
  return orthogonal_error(dense(a), r, former);
}

// Half of its singular values are zero, and their vectors take a way of their own.
template <class T>
double svd() {
  constexpr Index rows = 171;
  constexpr Index cols = 141;
  Array<T> a(rows, cols);
  std::fill(a.elements.begin() + rows * (cols / 2), a.elements.end(), T{0});
  const Array<T> u(rows, cols);
  const Array<T> vh(cols, cols);
  const Array<Real<T>> values(cols, 1);
  const Array<Real<T>> values_alone(cols, 1);
  lapack::gesvd<T>(a, values, u, vh);
  lapack::gesvd<T>(a, values_alone, {}, {});
  return worse(orthogonal_error(dense(u), diagonal(values) * dense(vh), dense(a)),
               error(dense(values_alone), dense(values)));
}

template <class T>
double eigenproblem() {
  const Array<T> a(order, order);
  const Array<T> vectors(order, order);
  const Array<Real<T>> values(order, 1);
  const Array<Real<T>> values_alone(order, 1);
  Index found = 0;
  const Range all = a.all_rows();
  if (lapack::heev<T>(a.part(lower_triangle), all, found, values.data, vectors) != 0) return 1;
  if (lapack::heev<T>(a.part(lower_triangle), all, found, values_alone.data, {}) != 0) return 1;
  const Dense q = dense(vectors);
  const Dense whole = dense(a.part(lower_triangle, Structure::hermitian));
  return worse(orthogonal_error(q, diagonal(values) * adjoint(q), whole),
               error(dense(values_alone), dense(values)));
}

// The solution meets the normal equations.
template <class T>
double least_squares() {
  constexpr Index cols = 71;
  const Array<T> a(order, cols);
  const Array<T> b(order, 3);
  const Array<Real<T>> values(cols, 1);
  const Dense right = adjoint(dense(a)) * dense(b);
  Index rank = 0;
  lapack::gelsd<T>(a, b, -1, values, rank);
  return error(adjoint(dense(a)) * (dense(a) * dense(b.row_block({0, cols}))), right);
}

}  // namespace

std::vector<Check> lapack_checks(Type type) {
  return with_type(type, []<class T>(T) {
    return std::vector<Check>{{"gesv, gecon, getri", lu<T>},
                              {"potrf, potri", cholesky<T>},
                              {"geqrf, orgqr", qr<T>},
                              {"syev, heev", eigenproblem<T>},
                              {"gesvd", svd<T>},
                              {"gelsd", least_squares<T>}};
  });
}

}  // namespace ferryblas::cli
