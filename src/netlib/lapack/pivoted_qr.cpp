// QR with column pivoting, and least squares by it. The complex routines have one more work array.
#include "lapack/pivoted_qr/cost.h"
#include "lapack/pivoted_qr/drivers.h"
#include "netlib/lapack/export.h"

namespace ferryblas::netlib {
namespace {

template <class T>
void geqp3(LapackCall& call, In<Index> m, In<Index> n, T* a, In<Index> lda, Integers jpvt, T* tau,
           T* work, In<Index> lwork) {
  call.require(m, m >= 0);
  call.require(n, n >= 0);
  call.require(lda, spans(lda, m));
  call.workspace(work, lwork, m == 0 ? 1 : (is_complex<T> ? 1 : 3) * n + 1);
  if (call.is_settled() || n == 0) return;
  // With no rows it still writes jpvt, which is an input too.
  if (m == 0) return call.unless_host_answers([&] { lapack::move_fixed_columns(jpvt, n); });
  if (call.stays_with_host_driver()) return;
  call.dispatch<T>(
      {m, n}, [&] { return cost::geqp3(m, n); },
      [&] { lapack::geqp3(dense(a, m, n, lda), jpvt, vector(tau, std::min(m, n), 1)); });
}

template <class T>
void complex_geqp3(LapackCall& call, In<Index> m, In<Index> n, T* a, In<Index> lda, Integers jpvt,
                   T* tau, T* work, In<Index> lwork, Real<T>* /*rwork*/) {
  geqp3(call, m, n, a, lda, jpvt, tau, work, lwork);
}

template <class T>
void gelsy(LapackCall& call, In<Index> m, In<Index> n, In<Index> nrhs, T* a, In<Index> lda, T* b,
           In<Index> ldb, Integers jpvt, const Real<T>* rcond, Integers rank, T* work,
           In<Index> lwork) {
  const Index shorter = std::min(m, n), longer = std::max(m, n);
  const bool is_empty = shorter == 0 || nrhs == 0;
  call.require(m, m >= 0);
  call.require(n, n >= 0);
  call.require(nrhs, nrhs >= 0);
  call.require(lda, spans(lda, m));
  call.require(ldb, spans(ldb, longer));
  const Index least = shorter + std::max({2 * shorter, n + 1, shorter + nrhs});
  call.workspace(work, lwork, is_empty && !is_complex<T> ? 1 : least);
  if (call.is_settled()) return;
  if (is_empty) return rank.set(0, 0);
  call.dispatch<T>(
      {m, n, nrhs}, [&] { return cost::gelsy(m, n, nrhs); },
      [&] {
        rank.set(0, lapack::gelsy(dense(a, m, n, lda), dense(b, longer, nrhs, ldb), jpvt, *rcond));
      });
}

template <class T>
void complex_gelsy(LapackCall& call, In<Index> m, In<Index> n, In<Index> nrhs, T* a, In<Index> lda,
                   T* b, In<Index> ldb, Integers jpvt, const Real<T>* rcond, Integers rank, T* work,
                   In<Index> lwork, Real<T>* /*rwork*/) {
  gelsy(call, m, n, nrhs, a, lda, b, ldb, jpvt, rcond, rank, work, lwork);
}

}  // namespace

FERRYBLAS_LAPACK_REAL(geqp3, geqp3)
FERRYBLAS_LAPACK_COMPLEX(geqp3, complex_geqp3)
FERRYBLAS_LAPACK_REAL(gelsy, gelsy)
FERRYBLAS_LAPACK_COMPLEX(gelsy, complex_gelsy)

}  // namespace ferryblas::netlib
