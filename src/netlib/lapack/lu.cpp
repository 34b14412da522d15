// General linear systems.
#include "lapack/lu/cost.h"
#include "lapack/lu/drivers.h"
#include "netlib/lapack/condition.h"
#include "netlib/lapack/export.h"

namespace ferryblas::netlib {
namespace {

constexpr lapack::Op op_of(Trans f) {
  if (f == Trans::none) return lapack::Op::none;
  return f == Trans::transpose ? lapack::Op::transpose : lapack::Op::adjoint;
}

template <class T>
void getrf(LapackCall& call, In<Index> m, In<Index> n, T* a, In<Index> lda, Integers ipiv) {
  call.require(m, m >= 0);
  call.require(n, n >= 0);
  call.require(lda, spans(lda, m));
  if (call.is_settled() || m == 0 || n == 0) return;
  call.dispatch<T>(
      {m, n}, [&] { return cost::lu(m, n); },
      [&] { return lapack::getrf(dense(a, m, n, lda), ipiv); });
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
      {n, n, nrhs}, [&] { return cost::getrs(n, nrhs); },
      [&] { lapack::getrs(op_of(trans), dense(a, n, n, lda), ipiv, dense(b, n, nrhs, ldb)); });
}

// With no right-hand side, it still factors.
template <class T>
void gesv(LapackCall& call, In<Index> n, In<Index> nrhs, T* a, In<Index> lda, Integers ipiv, T* b,
          In<Index> ldb) {
  call.require(n, n >= 0);
  call.require(nrhs, nrhs >= 0);
  call.require(lda, spans(lda, n));
  call.require(ldb, spans(ldb, n));
  if (call.is_settled() || n == 0) return;
  call.dispatch<T>(
      {n, n, nrhs}, [&] { return cost::gesv(n, nrhs); },
      [&] { return lapack::gesv(dense(a, n, n, lda), ipiv, dense(b, n, nrhs, ldb)); });
}

template <class T>
void getri(LapackCall& call, In<Index> n, T* a, In<Index> lda, Integers ipiv, T* work,
           In<Index> lwork) {
  call.require(n, n >= 0);
  call.require(lda, spans(lda, n));
  call.workspace(work, lwork, n);
  if (call.is_settled() || n == 0) return;
  call.dispatch<T>(
      {n, n}, [&] { return cost::getri(n); },
      [&] { return lapack::getri(dense(a, n, n, lda), ipiv); });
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
      {n, n}, [&] { return cost::gecon(n); },
      [&] { *rcond = lapack::gecon(for_driver(norm), dense(a, n, n, lda), anorm, work + n); });
}

}  // namespace

FERRYBLAS_LAPACK(getrf)
FERRYBLAS_LAPACK(getrs)
FERRYBLAS_LAPACK(gesv)
FERRYBLAS_LAPACK(getri)
FERRYBLAS_LAPACK(gecon)

}  // namespace ferryblas::netlib
