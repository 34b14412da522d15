// QR, and least squares at full rank.
#include "lapack/qr/cost.h"
#include "lapack/qr/drivers.h"
#include "netlib/lapack/export.h"

namespace ferryblas::netlib {
namespace {

using namespace lapack::cost;

// Real routines take only T for the adjoint, and complex ones only C.
template <class T>
constexpr bool is_none_or_adjoint(Trans f) {
  return f == Trans::none || f == (is_complex<T> ? Trans::adjoint : Trans::transpose);
}

template <class T>
void geqrf(LapackCall& call, In<Index> m, In<Index> n, T* a, In<Index> lda, T* tau, T* work,
           In<Index> lwork) {
  call.require(m, m >= 0);
  call.require(n, n >= 0);
  call.require(lda, spans(lda, m));
  call.workspace(work, lwork, m > 0 ? n : 1);
  if (call.is_settled() || m == 0 || n == 0) return;
  call.dispatch<T>(
      {m, n}, [&] { return transfer(m * n, m * n) + qr(m, n); },
      [&] { lapack::geqrf(dense(a, m, n, lda), vector(tau, std::min(m, n), 1)); });
}

template <class T>
void orgqr(LapackCall& call, In<Index> m, In<Index> n, In<Index> k, T* a, In<Index> lda,
           const T* tau, T* work, In<Index> lwork) {
  call.require(m, m >= 0);
  call.require(n, 0 <= n && n <= m);
  call.require(k, 0 <= k && k <= n);
  call.require(lda, spans(lda, m));
  call.workspace(work, lwork, n);
  if (call.is_settled() || n == 0) return;
  call.dispatch<T>(
      {m, n, k}, [&] { return transfer(m * k - triangle(k), m * n) + forming_q(m, n, k); },
      [&] { lapack::orgqr<T>(dense(a, m, n, lda), vector(tau, k, 1), dense(a, m, n, lda)); });
}

template <class T>
void ormqr(LapackCall& call, In<Side> side, In<Trans> trans, In<Index> m, In<Index> n, In<Index> k,
           const T* a, In<Index> lda, const T* tau, T* c, In<Index> ldc, T* work, In<Index> lwork) {
  const bool is_left = side == Side::left;
  const Index order = is_left ? m : n, others = is_left ? n : m;
  call.require(side, valid(side));
  call.require(trans, is_none_or_adjoint<T>(trans));
  call.require(m, m >= 0);
  call.require(n, n >= 0);
  call.require(k, 0 <= k && k <= order);
  call.require(lda, spans(lda, order));
  call.require(ldc, spans(ldc, m));
  call.workspace(work, lwork, others);
  if (call.is_settled() || m == 0 || n == 0 || k == 0) return;
  call.dispatch<T>(
      {m, n, k},
      [&] {
        return transfer(order * k - triangle(k) + m * n, m * n) + reflection(order, others, k);
      },
      [&] {
        const Matrix<T> target = dense(c, m, n, ldc);
        lapack::ormqr(transposes(trans) == is_left, conjugates(trans), dense(a, order, k, lda),
                      vector(tau, k, 1), is_left ? target : target.transposed());
      });
}

template <class T>
void gels(LapackCall& call, In<Trans> trans, In<Index> m, In<Index> n, In<Index> nrhs, T* a,
          In<Index> lda, T* b, In<Index> ldb, T* work, In<Index> lwork) {
  const Index shorter = std::min(m, n), longer = std::max(m, n);
  call.require(trans, is_none_or_adjoint<T>(trans));
  call.require(m, m >= 0);
  call.require(n, n >= 0);
  call.require(nrhs, nrhs >= 0);
  call.require(lda, spans(lda, m));
  call.require(ldb, spans(ldb, longer));
  call.workspace(work, lwork, shorter + std::max(shorter, nrhs));
  if (call.is_settled() || nrhs == 0) return;
  if (shorter == 0) {
    for (Index j = 0; j < nrhs; ++j) std::fill_n(b + j * ldb, longer, T{0});
    return;
  }
  const auto cost = [&] {
    const Index both = m * n + longer * nrhs;
    return transfer(both, both) + qr(longer, shorter) + reflection(longer, nrhs, shorter) +
           substitution(shorter, nrhs);
  };
  call.dispatch<T>({m, n, nrhs}, cost, [&] {
    return lapack::gels(transposes(trans), dense(a, m, n, lda), dense(b, longer, nrhs, ldb));
  });
}

}  // namespace

FERRYBLAS_LAPACK(geqrf)
FERRYBLAS_LAPACK_REAL(orgqr, orgqr)
FERRYBLAS_LAPACK_COMPLEX(ungqr, orgqr)
FERRYBLAS_LAPACK_REAL(ormqr, ormqr)
FERRYBLAS_LAPACK_COMPLEX(unmqr, ormqr)
FERRYBLAS_LAPACK(gels)

}  // namespace ferryblas::netlib
