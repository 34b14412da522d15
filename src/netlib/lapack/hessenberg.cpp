// The reduction to Hessenberg form, and its Q.
#include "lapack/hessenberg/cost.h"
#include "lapack/hessenberg/drivers.h"
#include "netlib/lapack/active.h"
#include "netlib/lapack/export.h"

namespace ferryblas::netlib {
namespace {

template <class T>
void gehrd(LapackCall& call, In<Index> n, In<Index> ilo, In<Index> ihi, T* a, In<Index> lda, T* tau,
           T* work, In<Index> lwork) {
  const Range active = require_active(call, n, ilo, ihi);
  call.require(lda, spans(lda, n));
  call.workspace(work, lwork, n);
  if (call.is_settled()) return;
  if (active.size() <= 1) return call.unless_host_answers([&] { std::fill_n(tau, n - 1, T{0}); });
  if (call.stays_with_host_driver()) return;
  call.dispatch<T>(
      {n, active.size()}, [&] { return cost::gehrd(n, active.size()); },
      [&] { lapack::gehrd(dense(a, n, n, lda), active, vector(tau, n - 1, 1)); });
}

template <class T>
void orghr(LapackCall& call, In<Index> n, In<Index> ilo, In<Index> ihi, T* a, In<Index> lda,
           const T* tau, T* work, In<Index> lwork) {
  const Range active = require_active(call, n, ilo, ihi);
  call.require(lda, spans(lda, n));
  call.workspace(work, lwork, ihi - ilo);
  if (call.is_settled() || n == 0 || call.stays_with_host_driver()) return;
  call.dispatch<T>(
      {n, active.size()}, [&] { return cost::orghr(n, active.size()); },
      [&] { lapack::orghr(dense(a, n, n, lda), active, vector(tau, n - 1, 1)); });
}

}  // namespace

FERRYBLAS_LAPACK(gehrd)
FERRYBLAS_LAPACK_REAL(orghr, orghr)
FERRYBLAS_LAPACK_COMPLEX(unghr, orghr)

}  // namespace ferryblas::netlib
