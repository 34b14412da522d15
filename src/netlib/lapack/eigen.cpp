// Hermitian eigenproblems. The complex routines have one more work array than the real ones.
#include "lapack/eigen/eigen.h"

#include <cmath>

#include "lapack/eigen/cost.h"
#include "netlib/lapack/export.h"

namespace ferryblas::netlib {
namespace {

using namespace lapack::cost;
using lapack::Method;

enum class Jobz : char { values = 'N', vectors = 'V' };
enum class Which : char { all = 'A', by_value = 'V', by_position = 'I' };

void check(LapackCall& call, In<Jobz> jobz) {
  call.require(jobz, jobz == Jobz::values || jobz == Jobz::vectors);
}

void check_half(LapackCall& call, In<Uplo> uplo, In<Index> n, In<Index> lda) {
  call.require(uplo, valid(uplo));
  call.require(n, n >= 0);
  call.require(lda, spans(lda, n));
}

// The work arrays of the routines that end in d.
struct Lengths {
  Index work = 1, rwork = 1, iwork = 1;
};

template <class T>
Lengths least_lengths(Jobz jobz, Index n) {
  if (n <= 1) return {};
  if (jobz == Jobz::values) return {is_complex<T> ? n + 1 : 2 * n + 1, n, 1};
  const Index real = 1 + 5 * n + 2 * n * n;
  return {is_complex<T> ? 2 * n + n * n : real + n, real, 3 + 5 * n};
}

// The vectors, if any, take the place of the matrix.
template <class T>
void solve_in_place(LapackCall& call, Method method, In<Jobz> jobz, In<Uplo> uplo, In<Index> n,
                    T* a, In<Index> lda, Real<T>* w) {
  check(call, jobz);
  check_half(call, uplo, n, lda);
  if (call.is_settled() || n == 0) return;
  const Index k = jobz == Jobz::vectors ? n : 0;
  call.dispatch<T>(
      {n, n, k}, [&] { return eigenproblem<T>(method, n, n, k); },
      [&] {
        Index found = 0;
        return lapack::heev<T>(half(uplo, a, n, lda), Range{0, n}, found, w, dense(a, n, k, lda),
                               method);
      });
}

template <class T>
void syev(LapackCall& call, In<Jobz> jobz, In<Uplo> uplo, In<Index> n, T* a, In<Index> lda,
          Real<T>* w, T* work, In<Index> lwork) {
  call.workspace(work, lwork, (is_complex<T> ? 2 : 3) * n - 1);
  solve_in_place(call, Method::qr_iteration, jobz, uplo, n, a, lda, w);
}

template <class T>
void heev(LapackCall& call, In<Jobz> jobz, In<Uplo> uplo, In<Index> n, T* a, In<Index> lda,
          Real<T>* w, T* work, In<Index> lwork, Real<T>* /*rwork*/) {
  syev(call, jobz, uplo, n, a, lda, w, work, lwork);
}

template <class T>
void syevd(LapackCall& call, In<Jobz> jobz, In<Uplo> uplo, In<Index> n, T* a, In<Index> lda,
           Real<T>* w, T* work, In<Index> lwork, Integers iwork, In<Index> liwork) {
  const Lengths least = least_lengths<T>(jobz, n);
  call.workspace(work, lwork, least.work);
  call.workspace(iwork, liwork, least.iwork);
  solve_in_place(call, Method::divide_and_conquer, jobz, uplo, n, a, lda, w);
}

template <class T>
void heevd(LapackCall& call, In<Jobz> jobz, In<Uplo> uplo, In<Index> n, T* a, In<Index> lda,
           Real<T>* w, T* work, In<Index> lwork, Real<T>* rwork, In<Index> lrwork, Integers iwork,
           In<Index> liwork) {
  const Lengths least = least_lengths<T>(jobz, n);
  call.workspace(work, lwork, least.work);
  call.workspace(rwork, lrwork, least.rwork);
  call.workspace(iwork, liwork, least.iwork);
  solve_in_place(call, Method::divide_and_conquer, jobz, uplo, n, a, lda, w);
}

void check(LapackCall& call, In<Which> which) {
  call.require(which,
               which == Which::all || which == Which::by_value || which == Which::by_position);
}

// An interval may hold any number of values. To reckon with few is to favour the host.
template <class R>
Index expected_size(const lapack::Subset<R>& subset) {
  const Range* const positions = std::get_if<Range>(&subset);
  return positions != nullptr ? positions->size() : 1;
}

// Only the bounds that `which` names are read.
template <class R>
lapack::Subset<R> checked_subset(LapackCall& call, Which which, Index n, In<const R*> vl,
                                 In<const R*> vu, In<Integers> il, In<Integers> iu) {
  if (which == Which::by_value && n > 0) {
    call.require(vu, !std::islessequal(*vu, *vl));
    return lapack::Interval<R>{*vl, *vu};
  }
  if (which != Which::by_position) return Range{0, n};
  const Index first = il.get(0), last = iu.get(0);
  call.require(il, 1 <= first && first <= std::max<Index>(n, 1));
  call.require(iu, std::min(n, first) <= last && last <= n);
  return Range{first - 1, last};
}

// describe_vectors() is told how many the device has found.
template <class T>
void solve_for_subset(LapackCall& call, Method method, In<Jobz> jobz, In<Which> which,
                      In<Uplo> uplo, In<Index> n, T* a, In<Index> lda, In<const Real<T>*> vl,
                      In<const Real<T>*> vu, In<Integers> il, In<Integers> iu, Integers m,
                      Real<T>* w, T* z, In<Index> ldz, const auto& describe_vectors) {
  check(call, jobz);
  check(call, which);
  check_half(call, uplo, n, lda);
  const auto subset = checked_subset(call, which, n, vl, vu, il, iu);
  const bool with_vectors = jobz == Jobz::vectors;
  call.require(ldz, spans(ldz, with_vectors ? n : 1));
  if (call.is_settled()) return;
  m.set(0, 0);
  if (n == 0) return;

  const Index expected = expected_size(subset), k = with_vectors ? expected : 0;
  call.dispatch<T>(
      {n, n, k}, [&] { return eigenproblem<T>(method, n, expected, k); },
      [&] {
        Index found = 0;
        const Index info = lapack::heev<T>(half(uplo, a, n, lda), subset, found, w,
                                           dense(z, n, with_vectors ? n : 0, ldz), method);
        m.set(0, found);
        if (with_vectors) describe_vectors(found);
        return info;
      });
}

// Callers make room for the supports only when they ask for all the vectors.
auto whole_supports(Which which, Index n, Integers isuppz) {
  return [=](Index found) {
    for (Index j = 0; j < found && found == n && which != Which::by_value; ++j) {
      isuppz.set(2 * j, 1);
      isuppz.set(2 * j + 1, n);
    }
  };
}

template <class T>
void syevr(LapackCall& call, In<Jobz> jobz, In<Which> which, In<Uplo> uplo, In<Index> n, T* a,
           In<Index> lda, In<const T*> vl, In<const T*> vu, In<Integers> il, In<Integers> iu,
           const T* /*abstol*/, Integers m, T* w, T* z, In<Index> ldz, Integers isuppz, T* work,
           In<Index> lwork, Integers iwork, In<Index> liwork) {
  call.workspace(work, lwork, 26 * n);
  call.workspace(iwork, liwork, 10 * n);
  solve_for_subset(call, Method::representations, jobz, which, uplo, n, a, lda, vl, vu, il, iu, m,
                   w, z, ldz, whole_supports(which, n, isuppz));
}

template <class T, class R = Real<T>>
void heevr(LapackCall& call, In<Jobz> jobz, In<Which> which, In<Uplo> uplo, In<Index> n, T* a,
           In<Index> lda, In<const R*> vl, In<const R*> vu, In<Integers> il, In<Integers> iu,
           const R* /*abstol*/, Integers m, R* w, T* z, In<Index> ldz, Integers isuppz, T* work,
           In<Index> lwork, R* rwork, In<Index> lrwork, Integers iwork, In<Index> liwork) {
  call.workspace(work, lwork, 2 * n);
  call.workspace(rwork, lrwork, 24 * n);
  call.workspace(iwork, liwork, 10 * n);
  solve_for_subset(call, Method::representations, jobz, which, uplo, n, a, lda, vl, vu, il, iu, m,
                   w, z, ldz, whole_supports(which, n, isuppz));
}

// The routines that end in x iterate by QL if they need all values and have no tolerance. A bound
// is read only if `which` names it.
template <class R>
Method expert_method(Which which, Index n, Integers il, Integers iu, const R* abstol) {
  const bool is_all =
      which == Which::all || (which == Which::by_position && il.get(0) == 1 && iu.get(0) == n);
  return is_all && *abstol <= 0 ? Method::qr_iteration : Method::inverse_iteration;
}

auto no_failures(Integers ifail) {
  return [=](Index found) {
    for (Index j = 0; j < found; ++j) ifail.set(j, 0);
  };
}

template <class T, class R = Real<T>>
void syevx(LapackCall& call, In<Jobz> jobz, In<Which> which, In<Uplo> uplo, In<Index> n, T* a,
           In<Index> lda, In<const R*> vl, In<const R*> vu, In<Integers> il, In<Integers> iu,
           const R* abstol, Integers m, R* w, T* z, In<Index> ldz, T* work, In<Index> lwork,
           Integers /*iwork*/, Integers ifail) {
  call.workspace(work, lwork, n <= 1 ? 1 : (is_complex<T> ? 2 : 8) * n);
  solve_for_subset(call, expert_method(which, n, il, iu, abstol), jobz, which, uplo, n, a, lda, vl,
                   vu, il, iu, m, w, z, ldz, no_failures(ifail));
}

template <class T, class R = Real<T>>
void heevx(LapackCall& call, In<Jobz> jobz, In<Which> which, In<Uplo> uplo, In<Index> n, T* a,
           In<Index> lda, In<const R*> vl, In<const R*> vu, In<Integers> il, In<Integers> iu,
           const R* abstol, Integers m, R* w, T* z, In<Index> ldz, T* work, In<Index> lwork,
           R* /*rwork*/, Integers iwork, Integers ifail) {
  syevx(call, jobz, which, uplo, n, a, lda, vl, vu, il, iu, abstol, m, w, z, ldz, work, lwork,
        iwork, ifail);
}

template <class T>
void solve_pencil(LapackCall& call, Method method, In<Index> itype, In<Jobz> jobz, In<Uplo> uplo,
                  In<Index> n, T* a, In<Index> lda, T* b, In<Index> ldb, Real<T>* w) {
  call.require(itype, 1 <= itype && itype <= 3);
  check(call, jobz);
  check_half(call, uplo, n, lda);
  call.require(ldb, spans(ldb, n));
  if (call.is_settled() || n == 0) return;
  const Index k = jobz == Jobz::vectors ? n : 0;
  const auto pencil = static_cast<lapack::Pencil>(itype);
  call.dispatch<T>(
      {n, n, k}, [&] { return generalized_eigenproblem<T>(pencil, method, n, n, k); },
      [&] {
        Index found = 0;
        return lapack::hegv<T>(pencil, half(uplo, a, n, lda), half(uplo, b, n, ldb), Range{0, n},
                               found, w, dense(a, n, k, lda), method);
      });
}

template <class T>
void sygv(LapackCall& call, In<Index> itype, In<Jobz> jobz, In<Uplo> uplo, In<Index> n, T* a,
          In<Index> lda, T* b, In<Index> ldb, Real<T>* w, T* work, In<Index> lwork) {
  call.workspace(work, lwork, (is_complex<T> ? 2 : 3) * n - 1);
  solve_pencil(call, Method::qr_iteration, itype, jobz, uplo, n, a, lda, b, ldb, w);
}

template <class T>
void hegv(LapackCall& call, In<Index> itype, In<Jobz> jobz, In<Uplo> uplo, In<Index> n, T* a,
          In<Index> lda, T* b, In<Index> ldb, Real<T>* w, T* work, In<Index> lwork,
          Real<T>* /*rwork*/) {
  sygv(call, itype, jobz, uplo, n, a, lda, b, ldb, w, work, lwork);
}

template <class T>
void sygvd(LapackCall& call, In<Index> itype, In<Jobz> jobz, In<Uplo> uplo, In<Index> n, T* a,
           In<Index> lda, T* b, In<Index> ldb, Real<T>* w, T* work, In<Index> lwork, Integers iwork,
           In<Index> liwork) {
  const Lengths least = least_lengths<T>(jobz, n);
  call.workspace(work, lwork, least.work);
  call.workspace(iwork, liwork, least.iwork);
  solve_pencil(call, Method::divide_and_conquer, itype, jobz, uplo, n, a, lda, b, ldb, w);
}

template <class T>
void hegvd(LapackCall& call, In<Index> itype, In<Jobz> jobz, In<Uplo> uplo, In<Index> n, T* a,
           In<Index> lda, T* b, In<Index> ldb, Real<T>* w, T* work, In<Index> lwork, Real<T>* rwork,
           In<Index> lrwork, Integers iwork, In<Index> liwork) {
  const Lengths least = least_lengths<T>(jobz, n);
  call.workspace(work, lwork, least.work);
  call.workspace(rwork, lrwork, least.rwork);
  call.workspace(iwork, liwork, least.iwork);
  solve_pencil(call, Method::divide_and_conquer, itype, jobz, uplo, n, a, lda, b, ldb, w);
}

template <class T, class R = Real<T>>
void sygvx(LapackCall& call, In<Index> itype, In<Jobz> jobz, In<Which> which, In<Uplo> uplo,
           In<Index> n, T* a, In<Index> lda, T* b, In<Index> ldb, In<const R*> vl, In<const R*> vu,
           In<Integers> il, In<Integers> iu, const R* abstol, Integers m, R* w, T* z, In<Index> ldz,
           T* work, In<Index> lwork, Integers /*iwork*/, Integers ifail) {
  const bool with_vectors = jobz == Jobz::vectors;
  call.require(itype, 1 <= itype && itype <= 3);
  check(call, jobz);
  check(call, which);
  check_half(call, uplo, n, lda);
  call.require(ldb, spans(ldb, n));
  const auto subset = checked_subset(call, which, n, vl, vu, il, iu);
  call.require(ldz, spans(ldz, with_vectors ? n : 1));
  call.workspace(work, lwork, (is_complex<T> ? 2 : 8) * n);
  if (call.is_settled()) return;
  m.set(0, 0);
  if (n == 0) return;

  const auto pencil = static_cast<lapack::Pencil>(itype);
  const Method method = expert_method(which, n, il, iu, abstol);
  const Index expected = expected_size(subset), k = with_vectors ? expected : 0;
  call.dispatch<T>(
      {n, n, k}, [&] { return generalized_eigenproblem<T>(pencil, method, n, expected, k); },
      [&] {
        Index found = 0;
        const Index info =
            lapack::hegv<T>(pencil, half(uplo, a, n, lda), half(uplo, b, n, ldb), subset, found, w,
                            dense(z, n, with_vectors ? n : 0, ldz), method);
        m.set(0, found);
        if (with_vectors) no_failures(ifail)(found);
        return info;
      });
}

template <class T, class R = Real<T>>
void hegvx(LapackCall& call, In<Index> itype, In<Jobz> jobz, In<Which> which, In<Uplo> uplo,
           In<Index> n, T* a, In<Index> lda, T* b, In<Index> ldb, In<const R*> vl, In<const R*> vu,
           In<Integers> il, In<Integers> iu, const R* abstol, Integers m, R* w, T* z, In<Index> ldz,
           T* work, In<Index> lwork, R* /*rwork*/, Integers iwork, Integers ifail) {
  sygvx(call, itype, jobz, which, uplo, n, a, lda, b, ldb, vl, vu, il, iu, abstol, m, w, z, ldz,
        work, lwork, iwork, ifail);
}

}  // namespace

FERRYBLAS_LAPACK_REAL(syev, syev)
FERRYBLAS_LAPACK_REAL(syevd, syevd)
FERRYBLAS_LAPACK_REAL(syevr, syevr)
FERRYBLAS_LAPACK_REAL(syevx, syevx)
FERRYBLAS_LAPACK_REAL(sygv, sygv)
FERRYBLAS_LAPACK_REAL(sygvd, sygvd)
FERRYBLAS_LAPACK_REAL(sygvx, sygvx)
FERRYBLAS_LAPACK_COMPLEX(heev, heev)
FERRYBLAS_LAPACK_COMPLEX(heevd, heevd)
FERRYBLAS_LAPACK_COMPLEX(heevr, heevr)
FERRYBLAS_LAPACK_COMPLEX(heevx, heevx)
FERRYBLAS_LAPACK_COMPLEX(hegv, hegv)
FERRYBLAS_LAPACK_COMPLEX(hegvd, hegvd)
FERRYBLAS_LAPACK_COMPLEX(hegvx, hegvx)

}  // namespace ferryblas::netlib
