// The SVD, and least squares at any rank.
#include <bit>

#include "lapack/svd/cost.h"
#include "lapack/svd/drivers.h"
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
void gelsd(LapackCall& call, In<Index> m, In<Index> n, In<Index> nrhs, T* a, In<Index> lda, T* b,
           In<Index> ldb, Real<T>* s, const Real<T>* rcond, Integers rank, T* work, In<Index> lwork,
           Integers iwork) {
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
        const Matrix<T> both = dense(b, longer, nrhs, ldb);
        const Elements elements =
            lapack::gelsd<T>(dense(a, m, n, lda), both.row_block({0, m}), both.row_block({0, n}),
                             both.row_block({n, longer}), *rcond, vector(s, shorter, 1), found);
        rank.set(0, found);
        overwrite_diagonal(a, lda, s, shorter);
        return elements == Elements::finite ? 0 : 1;
      });
}

template <class T>
void complex_gelsd(LapackCall& call, In<Index> m, In<Index> n, In<Index> nrhs, T* a, In<Index> lda,
                   T* b, In<Index> ldb, Real<T>* s, const Real<T>* rcond, Integers rank, T* work,
                   In<Index> lwork, Real<T>* rwork, Integers iwork) {
  call.workspace(rwork, tree_reals(std::min(m, n)) + (3 * leaf + 2) * nrhs + n * (1 + nrhs));
  gelsd(call, m, n, nrhs, a, lda, b, ldb, s, rcond, rank, work, lwork, iwork);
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
            host, dense(a, m, n, lda), vector(s, values, 1),
            has_own_array(left) ? dense(u, m, u_cols, ldu) : dense(a, m, u_cols, lda),
            has_own_array(right) ? dense(vt, vt_rows, n, ldvt) : dense(a, vt_rows, n, lda));
        if (left != Vectors::in_a && right != Vectors::in_a) overwrite_diagonal(a, lda, s, values);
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

FERRYBLAS_LAPACK_REAL(gelsd, gelsd)
FERRYBLAS_LAPACK_COMPLEX(gelsd, complex_gelsd)
FERRYBLAS_LAPACK_REAL(gesvd, gesvd)
FERRYBLAS_LAPACK_COMPLEX(gesvd, complex_gesvd)
FERRYBLAS_LAPACK_REAL(gesdd, gesdd)
FERRYBLAS_LAPACK_COMPLEX(gesdd, complex_gesdd)

}  // namespace ferryblas::netlib
