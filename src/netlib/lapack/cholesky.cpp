// Positive definite systems.
#include "lapack/cholesky/cost.h"
#include "lapack/cholesky/drivers.h"
#include "netlib/lapack/condition.h"
#include "netlib/lapack/export.h"

namespace ferryblas::netlib {
namespace {

template <class T>
void potrf(LapackCall& call, In<Uplo> uplo, In<Index> n, T* a, In<Index> lda) {
  call.require(uplo, valid(uplo));
  call.require(n, n >= 0);
  call.require(lda, spans(lda, n));
  if (call.is_settled() || n == 0) return;
  call.dispatch<T>(
      {n, n}, [&] { return cost::cholesky(n); },
      [&] { return lapack::potrf(half(uplo, a, n, lda)); });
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
      {n, n, nrhs}, [&] { return cost::potrs(n, nrhs); },
      [&] { lapack::potrs(half(uplo, a, n, lda), dense(b, n, nrhs, ldb)); });
}

// With no right-hand side, it still factors.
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
      {n, n, nrhs}, [&] { return cost::posv(n, nrhs); },
      [&] { return lapack::posv(half(uplo, a, n, lda), dense(b, n, nrhs, ldb)); });
}

template <class T>
void potri(LapackCall& call, In<Uplo> uplo, In<Index> n, T* a, In<Index> lda) {
  call.require(uplo, valid(uplo));
  call.require(n, n >= 0);
  call.require(lda, spans(lda, n));
  if (call.is_settled() || n == 0) return;
  call.dispatch<T>(
      {n, n}, [&] { return cost::potri(n); }, [&] { return lapack::potri(half(uplo, a, n, lda)); });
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
      {n, n}, [&] { return cost::pocon(n); },
      [&] { *rcond = lapack::pocon(half(uplo, a, n, lda), anorm); });
}

}  // namespace

FERRYBLAS_LAPACK(potrf)
FERRYBLAS_LAPACK(potrs)
FERRYBLAS_LAPACK(posv)
FERRYBLAS_LAPACK(potri)
FERRYBLAS_LAPACK(pocon)

}  // namespace ferryblas::netlib
