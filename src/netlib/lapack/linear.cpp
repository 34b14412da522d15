// Linear systems: general, positive definite and triangular.
#include <cmath>

#include "lapack/solvers.h"
#include "netlib/lapack/export.h"

namespace ferryblas::netlib {
namespace {

using namespace lapack::cost;

enum class Norm : char { one = 'O', also_one = '1', infinity = 'I' };

constexpr bool valid(Norm f) {
  return f == Norm::one || f == Norm::also_one || f == Norm::infinity;
}
using netlib::valid;

constexpr lapack::Norm for_driver(Norm f) {
  return f == Norm::infinity ? lapack::Norm::infinity : lapack::Norm::one;
}

constexpr lapack::Op for_driver(Trans f) {
  if (f == Trans::none) return lapack::Op::none;
  return f == Trans::transpose ? lapack::Op::transpose : lapack::Op::adjoint;
}

// Right-hand sides cross both ways, and meet one triangle or two.
constexpr SolverCost solution(Index n, Index nrhs, int triangles) {
  const SolverCost one = substitution(n, nrhs);
  return transfer(n * nrhs, n * nrhs) + (triangles == 1 ? one : one + one);
}

// The quick returns of gecon and pocon.
template <class R>
bool is_obvious(Index n, R anorm, R* rcond) {
  *rcond = n == 0 ? 1 : 0;
  return n == 0 || anorm == 0;
}

template <class T>
void getrf(LapackCall& call, In<Index> m, In<Index> n, T* a, In<Index> lda, Integers ipiv) {
  call.require(m, m >= 0);
  call.require(n, n >= 0);
  call.require(lda, spans(lda, m));
  if (call.is_settled() || m == 0 || n == 0) return;
  call.dispatch<T>(
      {m, n}, [&] { return lu(m, n); }, [&] { return lapack::getrf(dense(a, m, n, lda), ipiv); });
}

template <class T>
void getrs(LapackCall& call, In<Trans> trans, In<Index> n, In<Index> nrhs, const T* a,
           In<Index> lda, Integers ipiv, T* b, In<Index> ldb) {
  call.require(trans, valid(trans));
  call.require(n, n >= 0);
  call.require(nrhs, nrhs >= 0);
  call.require(lda, spans(lda, n));
  call.require(ldb, spans(ldb, n));
  if (call.is_settled() || n == 0 || nrhs == 0) return;
  call.dispatch<T>(
      {n, n, nrhs}, [&] { return transfer(n * n, 0) + solution(n, nrhs, 2); },
      [&] { lapack::getrs(for_driver(trans), dense(a, n, n, lda), ipiv, dense(b, n, nrhs, ldb)); });
}

// With no right-hand side, gesv and posv still factor, and trtrs still looks for a zero pivot.
template <class T>
void gesv(LapackCall& call, In<Index> n, In<Index> nrhs, T* a, In<Index> lda, Integers ipiv, T* b,
          In<Index> ldb) {
  call.require(n, n >= 0);
  call.require(nrhs, nrhs >= 0);
  call.require(lda, spans(lda, n));
  call.require(ldb, spans(ldb, n));
  if (call.is_settled() || n == 0) return;
  call.dispatch<T>(
      {n, n, nrhs}, [&] { return lu(n, n) + solution(n, nrhs, 2); },
      [&] { return lapack::gesv(dense(a, n, n, lda), ipiv, dense(b, n, nrhs, ldb)); });
}

template <class T>
void getri(LapackCall& call, In<Index> n, T* a, In<Index> lda, Integers ipiv, T* work,
           In<Index> lwork) {
  call.require(n, n >= 0);
  call.require(lda, spans(lda, n));
  call.workspace(work, lwork, n);
  if (call.is_settled() || n == 0) return;
  const auto effort = [&] {
    return transfer(n * n, n * n) + triangular_inverse(n) + substitution(n, n);
  };
  call.dispatch<T>({n, n}, effort, [&] { return lapack::getri(dense(a, n, n, lda), ipiv); });
}

template <class T>
void gecon(LapackCall& call, In<Norm> norm, In<Index> n, const T* a, In<Index> lda,
           In<Real<T>> anorm, Real<T>* rcond, T* work, void* /*iwork or rwork*/) {
  call.require(norm, valid(norm));
  call.require(n, n >= 0);
  call.require(lda, spans(lda, n));
  call.require(anorm, !std::isless(anorm, Real<T>{0}));
  if (call.is_settled() || is_obvious(n, anorm, rcond)) return;
  // LAPACK's own latdf reads the vector that gecon leaves in the second n elements of work.
  call.dispatch<T>(
      {n, n}, [&] { return transfer(n * n, 0) + estimate(n, 2); },
      [&] { *rcond = lapack::gecon(for_driver(norm), dense(a, n, n, lda), anorm, work + n); });
}

template <class T>
void potrf(LapackCall& call, In<Uplo> uplo, In<Index> n, T* a, In<Index> lda) {
  call.require(uplo, valid(uplo));
  call.require(n, n >= 0);
  call.require(lda, spans(lda, n));
  if (call.is_settled() || n == 0) return;
  call.dispatch<T>(
      {n, n}, [&] { return cholesky(n); }, [&] { return lapack::potrf(half(uplo, a, n, lda)); });
}

template <class T>
void potrs(LapackCall& call, In<Uplo> uplo, In<Index> n, In<Index> nrhs, const T* a, In<Index> lda,
           T* b, In<Index> ldb) {
  call.require(uplo, valid(uplo));
  call.require(n, n >= 0);
  call.require(nrhs, nrhs >= 0);
  call.require(lda, spans(lda, n));
  call.require(ldb, spans(ldb, n));
  if (call.is_settled() || n == 0 || nrhs == 0) return;
  call.dispatch<T>(
      {n, n, nrhs}, [&] { return transfer(triangle(n), 0) + solution(n, nrhs, 2); },
      [&] { lapack::potrs(half(uplo, a, n, lda), dense(b, n, nrhs, ldb)); });
}

template <class T>
void posv(LapackCall& call, In<Uplo> uplo, In<Index> n, In<Index> nrhs, T* a, In<Index> lda, T* b,
          In<Index> ldb) {
  call.require(uplo, valid(uplo));
  call.require(n, n >= 0);
  call.require(nrhs, nrhs >= 0);
  call.require(lda, spans(lda, n));
  call.require(ldb, spans(ldb, n));
  if (call.is_settled() || n == 0) return;
  call.dispatch<T>(
      {n, n, nrhs}, [&] { return cholesky(n) + solution(n, nrhs, 2); },
      [&] { return lapack::posv(half(uplo, a, n, lda), dense(b, n, nrhs, ldb)); });
}

template <class T>
void potri(LapackCall& call, In<Uplo> uplo, In<Index> n, T* a, In<Index> lda) {
  call.require(uplo, valid(uplo));
  call.require(n, n >= 0);
  call.require(lda, spans(lda, n));
  if (call.is_settled() || n == 0) return;
  const auto effort = [&] {
    const SolverCost product{.factor_terms = n * n * n / 6, .extra_device_terms = n * n * n / 3};
    return transfer(triangle(n), triangle(n)) + triangular_inverse(n) + product;
  };
  call.dispatch<T>({n, n}, effort, [&] { return lapack::potri(half(uplo, a, n, lda)); });
}

template <class T>
void pocon(LapackCall& call, In<Uplo> uplo, In<Index> n, const T* a, In<Index> lda,
           In<Real<T>> anorm, Real<T>* rcond, T* /*work*/, void* /*iwork or rwork*/) {
  call.require(uplo, valid(uplo));
  call.require(n, n >= 0);
  call.require(lda, spans(lda, n));
  call.require(anorm, !std::isless(anorm, Real<T>{0}));
  if (call.is_settled() || is_obvious(n, anorm, rcond)) return;
  call.dispatch<T>(
      {n, n}, [&] { return transfer(triangle(n), 0) + estimate(n, 2); },
      [&] { *rcond = lapack::pocon(half(uplo, a, n, lda), anorm); });
}

template <class T>
void trtrs(LapackCall& call, In<Uplo> uplo, In<Trans> trans, In<Diag> diag, In<Index> n,
           In<Index> nrhs, const T* a, In<Index> lda, T* b, In<Index> ldb) {
  call.require(uplo, valid(uplo));
  call.require(trans, valid(trans));
  call.require(diag, valid(diag));
  call.require(n, n >= 0);
  call.require(nrhs, nrhs >= 0);
  call.require(lda, spans(lda, n));
  call.require(ldb, spans(ldb, n));
  if (call.is_settled() || n == 0) return;
  const auto view = [&] { return triangular(uplo, trans, diag, half(uplo, a, n, lda)); };
  call.dispatch<T>(
      {n, n, nrhs}, [&] { return transfer(triangle(n), 0) + solution(n, nrhs, 1); },
      [&] { return lapack::trtrs(view(), dense(b, n, nrhs, ldb)); });
}

template <class T>
void trtri(LapackCall& call, In<Uplo> uplo, In<Diag> diag, In<Index> n, T* a, In<Index> lda) {
  call.require(uplo, valid(uplo));
  call.require(diag, valid(diag));
  call.require(n, n >= 0);
  call.require(lda, spans(lda, n));
  if (call.is_settled() || n == 0) return;
  call.dispatch<T>(
      {n, n}, [&] { return transfer(triangle(n), triangle(n)) + triangular_inverse(n); },
      [&] { return lapack::trtri(triangular(uplo, Trans::none, diag, half(uplo, a, n, lda))); });
}

template <class T>
void trcon(LapackCall& call, In<Norm> norm, In<Uplo> uplo, In<Diag> diag, In<Index> n, const T* a,
           In<Index> lda, Real<T>* rcond, T* /*work*/, void* /*iwork or rwork*/) {
  call.require(norm, valid(norm));
  call.require(uplo, valid(uplo));
  call.require(diag, valid(diag));
  call.require(n, n >= 0);
  call.require(lda, spans(lda, n));
  if (call.is_settled()) return;
  *rcond = 1;
  if (n == 0) return;
  const auto view = [&] { return triangular(uplo, Trans::none, diag, half(uplo, a, n, lda)); };
  call.dispatch<T>(
      {n, n}, [&] { return transfer(triangle(n), 0) + estimate(n, 1); },
      [&] { *rcond = lapack::trcon(for_driver(norm), view()); });
}

}  // namespace

FERRYBLAS_LAPACK(getrf)
FERRYBLAS_LAPACK(getrs)
FERRYBLAS_LAPACK(gesv)
FERRYBLAS_LAPACK(getri)
FERRYBLAS_LAPACK(gecon)
FERRYBLAS_LAPACK(potrf)
FERRYBLAS_LAPACK(potrs)
FERRYBLAS_LAPACK(posv)
FERRYBLAS_LAPACK(potri)
FERRYBLAS_LAPACK(pocon)
FERRYBLAS_LAPACK(trtrs)
FERRYBLAS_LAPACK(trtri)
FERRYBLAS_LAPACK(trcon)

}  // namespace ferryblas::netlib
