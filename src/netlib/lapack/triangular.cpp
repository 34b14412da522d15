// Triangular systems.
#include "lapack/triangular/cost.h"
#include "lapack/triangular/drivers.h"
#include "netlib/lapack/condition.h"
#include "netlib/lapack/export.h"

namespace ferryblas::netlib {
namespace {

// With no right-hand side, it still looks for a zero pivot.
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
      {n, n, nrhs}, [&] { return cost::trtrs(n, nrhs); },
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
      {n, n}, [&] { return cost::trtri(n); },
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
  if (call.is_settled() || is_obvious(n, Real<T>{1}, rcond)) return;
  const auto view = [&] { return triangular(uplo, Trans::none, diag, half(uplo, a, n, lda)); };
  call.dispatch<T>(
      {n, n}, [&] { return cost::trcon(n); },
      [&] { *rcond = lapack::trcon(for_driver(norm), view()); });
}

}  // namespace

FERRYBLAS_LAPACK(trtrs)
FERRYBLAS_LAPACK(trtri)
FERRYBLAS_LAPACK(trcon)

}  // namespace ferryblas::netlib
