// The general eigenproblems. The real routines have two arrays for the eigenvalues, and the complex
// ones other work arrays, so each routine's function has two fronts.
#include "lapack/schur/cost.h"
#include "lapack/schur/drivers.h"
#include "netlib/lapack/active.h"
#include "netlib/lapack/export.h"

namespace ferryblas::netlib {
namespace {

using lapack::Spectrum;

constexpr bool is_among(char letter, std::string_view letters) {
  return letters.find(letter) != letters.npos;
}

// Checks the leading dimension of vectors, which have no rows if their letter is N.
template <class T>
Matrix<T> require_vectors(LapackCall& call, char job, T* v, Index n, In<Index> ld) {
  const Index rows = job == 'N' ? 0 : n;
  call.require(ld, spans(ld, rows));
  return dense(v, rows, n, ld);
}

// Whether a `sense` asks for the condition of values, and of vectors.
constexpr bool senses_values(char sense) { return is_among(sense, "EB"); }
constexpr bool senses_vectors(char sense) { return is_among(sense, "VB"); }

template <class T>
void any_hseqr(LapackCall& call, In<char> job, In<char> compz, In<Index> n, In<Index> ilo,
               In<Index> ihi, T* h, In<Index> ldh, Spectrum<T> w, T* z, In<Index> ldz, T* work,
               In<Index> lwork) {
  call.require(job, is_among(job, "ES"));
  call.require(compz, is_among(compz, "NIV"));
  const Range active = require_active(call, n, ilo, ihi);
  call.require(ldh, spans(ldh, n));
  const Matrix<T> basis = require_vectors(call, compz, z, n, ldz);
  call.workspace(work, lwork, n);
  if (call.is_settled() || n == 0 || call.stays_with_host_driver()) return;
  call.dispatch<T>(
      {n, active.size()}, [&] { return cost::hseqr(n, active.size(), job == 'S', compz != 'N'); },
      [&] {
        return lapack::hseqr(dense(h, n, n, ldh), active, job == 'S', w, basis, compz == 'V');
      });
}

template <class T>
void hseqr(LapackCall& call, In<char> job, In<char> compz, In<Index> n, In<Index> ilo,
           In<Index> ihi, T* h, In<Index> ldh, T* wr, T* wi, T* z, In<Index> ldz, T* work,
           In<Index> lwork) {
  any_hseqr<T>(call, job, compz, n, ilo, ihi, h, ldh, {wr, wi}, z, ldz, work, lwork);
}

template <class T>
void complex_hseqr(LapackCall& call, In<char> job, In<char> compz, In<Index> n, In<Index> ilo,
                   In<Index> ihi, T* h, In<Index> ldh, T* w, T* z, In<Index> ldz, T* work,
                   In<Index> lwork) {
  any_hseqr<T>(call, job, compz, n, ilo, ihi, h, ldh, {w}, z, ldz, work, lwork);
}

template <class T>
using Selector =
    std::conditional_t<is_complex<T>, Callback<const T*>, Callback<const T*, const T*>>;

// The arguments with which gees sorts.
template <class T>
struct Sorting {
  In<char> sort;
  Selector<T> select;
  Integers sdim, is_chosen;
  In<char> sense;
  Real<T>*rconde = nullptr, *rcondv = nullptr;

  // Asks the caller about each eigenvalue. The two of a pair are chosen if either is. Returns the
  // number of exchanges that would bring the chosen ones to the top.
  Index choose(Index n, Spectrum<T> w) const {
    for (Index k = 0; k < n; ++k) {
      if constexpr (is_complex<T>) {
        is_chosen.set(k, select(w.values + k));
      } else {
        is_chosen.set(k, select(w.values + k, w.imaginary_parts + k));
        if (!(w.imaginary_parts[k] < 0)) continue;
        const Index either = is_chosen.get(k - 1) | is_chosen.get(k);
        is_chosen.set(k - 1, either);
        is_chosen.set(k, either);
      }
    }
    Index count = 0, exchanges = 0;
    for (Index k = 0; k < n; ++k) exchanges += is_chosen.get(k) == 0 ? 0 : k - count++;
    sdim.set(0, count);
    return exchanges;
  }

  Index reorder_on_host(const lapack::HostLapack& host, const Matrix<T>& t, Spectrum<T> w,
                        const Matrix<T>& vs) const {
    const Index n = t.rows, count = sdim.get(0);
    const Index length = n + (sense == 'N' ? 0 : 2 * count * (n - count));
    std::vector<T> work(length);
    const auto trsen = [&](auto... rest) {
      return host(letter(type_of<T>) + std::string("trsen"), sense, vs.empty() ? 'N' : 'V',
                  is_chosen, n, t.data, t.col_stride, vs.data, vs.col_stride, w.values, rest...);
    };
    if constexpr (is_complex<T>) return trsen(sdim, rconde, rcondv, work.data(), length);
    std::vector<Index> integers(length);
    return trsen(w.imaginary_parts, sdim, rconde, rcondv, work.data(), length, integers.data(),
                 length);
  }

  // For the Schur form that the device has delivered.
  void apply(LapackCall& call, const Matrix<T>& t, Spectrum<T> w, const Matrix<T>& vs) const {
    const Index n = t.rows, exchanges = choose(n, w);
    if (exchanges == 0 && sense == 'N') return;
    const Index solves = (senses_values(sense) ? 1 : 0) + (senses_vectors(sense) ? 5 : 0);
    const Index info = call.dispatch_more(
        {n, n}, type_of<T>, cost::trsen(n, exchanges, sdim.get(0), solves),
        [&] { return reorder_on_host(call.host_lapack(), t, w, vs); },
        [&] {
          return lapack::trsen(t, is_chosen, w, vs, senses_values(sense) ? rconde : nullptr,
                               senses_vectors(sense) ? rcondv : nullptr);
        });
    if (info != 0) return call.set_info(n + 1);
    // Exchanges round a real matrix's eigenvalues, and so LAPACK asks again.
    if (!is_complex<T> && choose(n, w) != 0) call.set_info(n + 2);
  }
};

template <class T>
void any_gees(LapackCall& call, In<char> jobvs, In<Index> n, T* a, In<Index> lda, Spectrum<T> w,
              T* vs, In<Index> ldvs, const Sorting<T>& sorting) {
  const bool sorts = sorting.sort == 'S';
  call.require(jobvs, is_among(jobvs, "NV"));
  call.require(sorting.sort, is_among(sorting.sort, "NS"));
  call.require(sorting.sense, is_among(sorting.sense, sorts ? "NEVB" : "N"));
  call.require(n, n >= 0);
  call.require(lda, spans(lda, n));
  const Matrix<T> t = dense(a, n, n, lda), basis = require_vectors(call, jobvs, vs, n, ldvs);
  if (call.is_settled()) return;
  sorting.sdim.set(0, 0);
  if (n == 0) return;
  call.dispatch<T>(
      {n, n}, [&] { return cost::gees(n, jobvs == 'V'); },
      [&] { return lapack::gees(t, w, basis); });
  if (sorts && call.has_device_succeeded()) sorting.apply(call, t, w, basis);
}

template <class T>
void gees(LapackCall& call, In<char> jobvs, In<char> sort, Selector<T> select, In<Index> n, T* a,
          In<Index> lda, Integers sdim, T* wr, T* wi, T* vs, In<Index> ldvs, T* work,
          In<Index> lwork, Integers bwork) {
  call.workspace(work, lwork, 3 * n);
  any_gees<T>(call, jobvs, n, a, lda, {wr, wi}, vs, ldvs, {sort, select, sdim, bwork, 'N'});
}

template <class T>
void complex_gees(LapackCall& call, In<char> jobvs, In<char> sort, Selector<T> select, In<Index> n,
                  T* a, In<Index> lda, Integers sdim, T* w, T* vs, In<Index> ldvs, T* work,
                  In<Index> lwork, Real<T>* /*rwork*/, Integers bwork) {
  call.workspace(work, lwork, 2 * n);
  any_gees<T>(call, jobvs, n, a, lda, {w}, vs, ldvs, {sort, select, sdim, bwork, 'N'});
}

template <class T>
void geesx(LapackCall& call, In<char> jobvs, In<char> sort, Selector<T> select, In<char> sense,
           In<Index> n, T* a, In<Index> lda, Integers sdim, T* wr, T* wi, T* vs, In<Index> ldvs,
           T* rconde, T* rcondv, T* work, In<Index> lwork, Integers iwork, In<Index> liwork,
           Integers bwork) {
  call.workspace(work, lwork, 3 * n);
  call.workspace(iwork, liwork, 1);
  any_gees<T>(call, jobvs, n, a, lda, {wr, wi}, vs, ldvs,
              {sort, select, sdim, bwork, sense, rconde, rcondv});
}

template <class T>
void complex_geesx(LapackCall& call, In<char> jobvs, In<char> sort, Selector<T> select,
                   In<char> sense, In<Index> n, T* a, In<Index> lda, Integers sdim, T* w, T* vs,
                   In<Index> ldvs, Real<T>* rconde, Real<T>* rcondv, T* work, In<Index> lwork,
                   Real<T>* /*rwork*/, Integers bwork) {
  call.workspace(work, lwork, 2 * n);
  any_gees<T>(call, jobvs, n, a, lda, {w}, vs, ldvs,
              {sort, select, sdim, bwork, sense, rconde, rcondv});
}

// The arguments that only geevx has.
template <class T>
struct ExpertArguments {
  In<char> balanc, sense;
  Integers ilo, ihi;
  Real<T>*scale, *abnrm, *rconde, *rcondv;
};

// `x` may be null.
template <class T>
void any_geev(LapackCall& call, In<char> jobvl, In<char> jobvr, In<Index> n, T* a, In<Index> lda,
              Spectrum<T> w, T* vl, In<Index> ldvl, T* vr, In<Index> ldvr, T* work, In<Index> lwork,
              const ExpertArguments<T>* x = nullptr) {
  const Index sides = Index{jobvl == 'V'} + Index{jobvr == 'V'};
  if (x) call.require(x->balanc, is_among(x->balanc, "NPSB"));
  call.require(jobvl, is_among(jobvl, "NV"));
  call.require(jobvr, is_among(jobvr, "NV"));
  if (x) call.require(x->sense, is_among(x->sense, sides == 2 ? "NEVB" : "NV"));
  call.require(n, n >= 0);
  call.require(lda, spans(lda, n));
  const Matrix<T> left = require_vectors(call, jobvl, vl, n, ldvl);
  const Matrix<T> right = require_vectors(call, jobvr, vr, n, ldvr);
  Index columns = is_complex<T> ? 2 : (x ? 2 : 3) + Index{sides > 0};
  if (x && senses_vectors(x->sense)) columns = n + (is_complex<T> ? 2 : 6);
  call.workspace(work, lwork, columns * n);
  if (call.is_settled() || n == 0) return;
  call.dispatch<T>(
      {n, n}, [&] { return cost::geev(n, sides); },
      [&] {
        if (!x) {
          const Index info = lapack::geev<T>(dense(a, n, n, lda), w, left, right, nullptr);
          overwrite_diagonal(a, lda, w.values, n);
          return info;
        }
        const lapack::Expertise<T> expertise{is_among(x->balanc, "PB"),
                                             is_among(x->balanc, "SB"),
                                             x->sense,
                                             x->ilo,
                                             x->ihi,
                                             x->scale,
                                             x->abnrm,
                                             x->rconde,
                                             x->rcondv,
                                             call.host_lapack()};
        return lapack::geev(dense(a, n, n, lda), w, left, right, &expertise);
      });
}

template <class T>
void geev(LapackCall& call, In<char> jobvl, In<char> jobvr, In<Index> n, T* a, In<Index> lda, T* wr,
          T* wi, T* vl, In<Index> ldvl, T* vr, In<Index> ldvr, T* work, In<Index> lwork) {
  any_geev<T>(call, jobvl, jobvr, n, a, lda, {wr, wi}, vl, ldvl, vr, ldvr, work, lwork);
}

template <class T>
void complex_geev(LapackCall& call, In<char> jobvl, In<char> jobvr, In<Index> n, T* a,
                  In<Index> lda, T* w, T* vl, In<Index> ldvl, T* vr, In<Index> ldvr, T* work,
                  In<Index> lwork, Real<T>* /*rwork*/) {
  any_geev<T>(call, jobvl, jobvr, n, a, lda, {w}, vl, ldvl, vr, ldvr, work, lwork);
}

template <class T>
void geevx(LapackCall& call, In<char> balanc, In<char> jobvl, In<char> jobvr, In<char> sense,
           In<Index> n, T* a, In<Index> lda, T* wr, T* wi, T* vl, In<Index> ldvl, T* vr,
           In<Index> ldvr, Integers ilo, Integers ihi, T* scale, T* abnrm, T* rconde, T* rcondv,
           T* work, In<Index> lwork, Integers /*iwork*/) {
  const ExpertArguments<T> x{balanc, sense, ilo, ihi, scale, abnrm, rconde, rcondv};
  any_geev<T>(call, jobvl, jobvr, n, a, lda, {wr, wi}, vl, ldvl, vr, ldvr, work, lwork, &x);
}

template <class T>
void complex_geevx(LapackCall& call, In<char> balanc, In<char> jobvl, In<char> jobvr,
                   In<char> sense, In<Index> n, T* a, In<Index> lda, T* w, T* vl, In<Index> ldvl,
                   T* vr, In<Index> ldvr, Integers ilo, Integers ihi, Real<T>* scale,
                   Real<T>* abnrm, Real<T>* rconde, Real<T>* rcondv, T* work, In<Index> lwork,
                   Real<T>* /*rwork*/) {
  const ExpertArguments<T> x{balanc, sense, ilo, ihi, scale, abnrm, rconde, rcondv};
  any_geev<T>(call, jobvl, jobvr, n, a, lda, {w}, vl, ldvl, vr, ldvr, work, lwork, &x);
}

}  // namespace

FERRYBLAS_LAPACK_REAL(hseqr, hseqr)
FERRYBLAS_LAPACK_COMPLEX(hseqr, complex_hseqr)
FERRYBLAS_LAPACK_REAL(gees, gees)
FERRYBLAS_LAPACK_COMPLEX(gees, complex_gees)
FERRYBLAS_LAPACK_REAL(geesx, geesx)
FERRYBLAS_LAPACK_COMPLEX(geesx, complex_geesx)
FERRYBLAS_LAPACK_REAL(geev, geev)
FERRYBLAS_LAPACK_COMPLEX(geev, complex_geev)
FERRYBLAS_LAPACK_REAL(geevx, geevx)
FERRYBLAS_LAPACK_COMPLEX(geevx, complex_geevx)

}  // namespace ferryblas::netlib
