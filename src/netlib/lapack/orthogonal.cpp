// QR, least squares and the SVD.
#include "lapack/orthogonal.h"

#include <bit>

#include "lapack/svd/cost.h"
#include "netlib/lapack/export.h"

namespace ferryblas::netlib {
namespace {

using namespace lapack::cost;
using lapack::Elements;

// Which singular vectors are wanted on one side.
enum class Vectors : char { all = 'A', some = 'S', in_a = 'O', none = 'N' };

constexpr bool valid(Vectors f) {
  return f == Vectors::all || f == Vectors::some || f == Vectors::in_a || f == Vectors::none;
}
using netlib::valid;

constexpr bool has_own_array(Vectors f) { return f == Vectors::all || f == Vectors::some; }

constexpr Index count(Vectors f, Index length, Index values) {
  if (f == Vectors::none) return 0;
  return f == Vectors::all ? length : values;
}

// Real routines take only T for the adjoint, and complex ones only C.
template <class T>
constexpr bool is_none_or_adjoint(Trans f) {
  return f == Trans::none || f == (is_complex<T> ? Trans::adjoint : Trans::transpose);
}

// Netlib's least workspace for an SVD depends on which of its many paths a shape takes. None takes
// less than this, and the host refuses what is too little for its own.
constexpr Index svd_workspace(Index m, Index n) { return 2 * std::min(m, n); }

// gelsd's work arrays are sized by a tree with leaves of 25. Callers lend them to other routines,
// Netlib's tester among them, so a query tells the documented lengths though we need none.
constexpr Index leaf = 25;
constexpr Index tree_levels(Index k) {
  return std::bit_width(static_cast<std::size_t>(std::max<Index>(k - 1, 0) / (leaf + 1)));
}
constexpr Index tree_reals(Index k) {
  return k <= 0 ? 0 : (10 + 2 * leaf + 8 * tree_levels(k)) * k + (leaf + 1) * (leaf + 1);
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
      [&] { lapack::orgqr(dense(a, m, n, lda), vector(tau, k, 1)); });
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
  const auto effort = [&] {
    const Index both = m * n + longer * nrhs;
    return transfer(both, both) + qr(longer, shorter) + reflection(longer, nrhs, shorter) +
           substitution(shorter, nrhs);
  };
  call.dispatch<T>({m, n, nrhs}, effort, [&] {
    return lapack::gels(transposes(trans), dense(a, m, n, lda), dense(b, longer, nrhs, ldb));
  });
}

template <class T>
void gelsd(LapackCall& call, In<Index> m, In<Index> n, In<Index> nrhs, const T* a, In<Index> lda,
           T* b, In<Index> ldb, Real<T>* s, In<Real<T>> rcond, Integers rank, T* work,
           In<Index> lwork, Integers iwork) {
  const Index shorter = std::min(m, n), longer = std::max(m, n);
  call.require(m, m >= 0);
  call.require(n, n >= 0);
  call.require(nrhs, nrhs >= 0);
  call.require(lda, spans(lda, m));
  call.require(ldb, spans(ldb, longer));
  call.workspace(work, lwork, shorter * (2 + nrhs) + (is_complex<T> ? 0 : tree_reals(shorter)));
  call.workspace(iwork, (11 + 3 * tree_levels(shorter)) * shorter);
  if (call.is_settled()) return;
  if (shorter == 0) return rank.set(0, 0);
  call.dispatch<T>(
      {m, n, nrhs},
      [&] { return transfer(m * (n + nrhs), longer * nrhs) + least_squares_by_svd(m, n, nrhs); },
      [&] {
        Index found = 0;
        const Elements elements = lapack::gelsd(dense(a, m, n, lda), dense(b, longer, nrhs, ldb),
                                                rcond, vector(s, shorter, 1), found);
        rank.set(0, found);
        return elements == Elements::finite ? 0 : 1;
      });
}

template <class T>
void complex_gelsd(LapackCall& call, In<Index> m, In<Index> n, In<Index> nrhs, const T* a,
                   In<Index> lda, T* b, In<Index> ldb, Real<T>* s, In<Real<T>> rcond, Integers rank,
                   T* work, In<Index> lwork, Real<T>* rwork, Integers iwork) {
  gelsd(call, m, n, nrhs, a, lda, b, ldb, s, rcond, rank, work, lwork, iwork);
  call.workspace(rwork, tree_reals(std::min(m, n)) + (3 * leaf + 2) * nrhs + n * (1 + nrhs));
}

// What gesvd and gesdd share, from their third and second arguments on.
template <class T>
void decompose(LapackCall& call, HostSvd host, Vectors left, Vectors right, In<Index> m,
               In<Index> n, T* a, In<Index> lda, Real<T>* s, T* u, In<Index> ldu, T* vt,
               In<Index> ldvt, T* work, In<Index> lwork) {
  const Index values = std::min(m, n);
  const Index u_cols = count(left, m, values), vt_rows = count(right, n, values);
  call.require(m, m >= 0);
  call.require(n, n >= 0);
  call.require(lda, spans(lda, m));
  call.require(ldu, spans(ldu, has_own_array(left) ? m : 0));
  call.require(ldvt, spans(ldvt, has_own_array(right) ? vt_rows : 0));
  call.workspace(work, lwork, svd_workspace(m, n));
  if (call.is_settled() || values == 0) return;
  call.dispatch<T>(
      {m, n},
      [&] { return transfer(m * n, m * u_cols + vt_rows * n) + svd(host, m, n, u_cols, vt_rows); },
      [&] {
        const Elements elements = lapack::gesvd<T>(
            dense(a, m, n, lda), vector(s, values, 1),
            has_own_array(left) ? dense(u, m, u_cols, ldu) : dense(a, m, u_cols, lda),
            has_own_array(right) ? dense(vt, vt_rows, n, ldvt) : dense(a, vt_rows, n, lda));
        // Netlib's gesdd blames a NaN on its fourth argument, without a call of xerbla.
        if (elements == Elements::some_nan && host == HostSvd::divide_and_conquer) return -4;
        return elements == Elements::finite ? 0 : 1;
      });
}

// `Unused` are the work arrays that come without a length.
template <class T, class... Unused>
void gesvd(LapackCall& call, In<Vectors> jobu, In<Vectors> jobvt, In<Index> m, In<Index> n, T* a,
           In<Index> lda, Real<T>* s, T* u, In<Index> ldu, T* vt, In<Index> ldvt, T* work,
           In<Index> lwork, Unused... /*rwork*/) {
  call.require(jobu, valid(jobu));
  call.require(jobvt, valid(jobvt) && (jobu != Vectors::in_a || jobvt != Vectors::in_a));
  decompose(call, HostSvd::qr_iteration, jobu, jobvt, m, n, a, lda, s, u, ldu, vt, ldvt, work,
            lwork);
}

template <class T, class... Unused>
void gesdd(LapackCall& call, In<Vectors> jobz, In<Index> m, In<Index> n, T* a, In<Index> lda,
           Real<T>* s, T* u, In<Index> ldu, T* vt, In<Index> ldvt, T* work, In<Index> lwork,
           void* /*rwork or iwork*/, Unused... /*iwork*/) {
  call.require(jobz, valid(jobz));
  // Only the longer vectors go into `a`.
  Vectors left = jobz, right = jobz;
  if (jobz == Vectors::in_a) (m >= n ? right : left) = Vectors::all;
  decompose(call, HostSvd::divide_and_conquer, left, right, m, n, a, lda, s, u, ldu, vt, ldvt, work,
            lwork);
}

template <class T>
constexpr auto complex_gesvd = gesvd<T, void*>;
template <class T>
constexpr auto complex_gesdd = gesdd<T, void*>;

}  // namespace

FERRYBLAS_LAPACK(geqrf)
FERRYBLAS_LAPACK_REAL(orgqr, orgqr)
FERRYBLAS_LAPACK_COMPLEX(ungqr, orgqr)
FERRYBLAS_LAPACK_REAL(ormqr, ormqr)
FERRYBLAS_LAPACK_COMPLEX(unmqr, ormqr)
FERRYBLAS_LAPACK(gels)
FERRYBLAS_LAPACK_REAL(gelsd, gelsd)
FERRYBLAS_LAPACK_COMPLEX(gelsd, complex_gelsd)
FERRYBLAS_LAPACK_REAL(gesvd, gesvd)
FERRYBLAS_LAPACK_COMPLEX(gesvd, complex_gesvd)
FERRYBLAS_LAPACK_REAL(gesdd, gesdd)
FERRYBLAS_LAPACK_COMPLEX(gesdd, complex_gesdd)

}  // namespace ferryblas::netlib
