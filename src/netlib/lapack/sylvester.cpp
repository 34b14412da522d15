// Sylvester's equation. The device solves it in one way, under both names.
#include "lapack/sylvester/cost.h"
#include "lapack/sylvester/drivers.h"
#include "netlib/lapack/export.h"

namespace ferryblas::netlib {
namespace {

// `is_query` is for trsyl3, whose query is unlike any other.
template <class T>
void solve_sylvester(LapackCall& call, In<Trans> trana, In<Trans> tranb, In<Index> isgn,
                     In<Index> m, In<Index> n, const T* a, In<Index> lda, const T* b, In<Index> ldb,
                     T* c, In<Index> ldc, Real<T>* scale, bool is_blocked, bool is_query) {
  const auto is_valid = [](Trans op) {
    return valid(op) && !(is_complex<T> && op == Trans::transpose);
  };
  call.require(trana, is_valid(trana));
  call.require(tranb, is_valid(tranb));
  call.require(isgn, isgn == 1 || isgn == -1);
  call.require(m, m >= 0);
  call.require(n, n >= 0);
  call.require(lda, spans(lda, m));
  call.require(ldb, spans(ldb, n));
  call.require(ldc, spans(ldc, m));
  if (call.is_settled() || is_query) return;
  if (m == 0 || n == 0) return call.unless_host_answers([&] { *scale = 1; });
  if (call.stays_with_host_driver()) return;
  call.dispatch<T>(
      {m, n, std::max(m, n)}, [&] { return cost::trsyl(m, n, is_blocked); },
      [&] {
        return lapack::trsyl(trana != Trans::none, tranb != Trans::none, static_cast<Real<T>>(isgn),
                             dense(a, m, m, lda), dense(b, n, n, ldb), dense(c, m, n, ldc), *scale);
      });
}

template <class T>
void trsyl(LapackCall& call, In<Trans> trana, In<Trans> tranb, In<Index> isgn, In<Index> m,
           In<Index> n, const T* a, In<Index> lda, const T* b, In<Index> ldb, T* c, In<Index> ldc,
           Real<T>* scale) {
  solve_sylvester(call, trana, tranb, isgn, m, n, a, lda, b, ldb, c, ldc, scale, false, false);
}

// The work arrays with which Netlib's trsyl3 works in blocks. With less, it calls trsyl.
template <class T>
struct SylvesterBlocks {
  Index down, across;

  SylvesterBlocks(Index m, Index n) {
    const Index share = is_complex<T> ? 2 : 1;
    const Index order =
        std::clamp<Index>(std::min(m, n) * 16 / share / 100, 48 / share, is_complex<T> ? 80 : 240);
    down = std::max<Index>(ceil_div(m, order), 1);
    across = std::max<Index>(ceil_div(n, order), 1);
  }

  Index integers() const { return down + across + 2; }
  Index rows() const { return std::max(down, across); }

  void tell(Real<T>* swork, Integers ldswork) const {
    ldswork.set(0, 2);
    swork[0] = static_cast<Real<T>>(rows());
    swork[1] = static_cast<Real<T>>(down + 2 * across);
  }
};

template <class T>
void trsyl3(LapackCall& call, In<Trans> trana, In<Trans> tranb, In<Index> isgn, In<Index> m,
            In<Index> n, const T* a, In<Index> lda, const T* b, In<Index> ldb, T* c, In<Index> ldc,
            Real<T>* scale, Integers iwork, In<Index> liwork, Real<T>* swork, Integers ldswork) {
  const bool is_query = liwork == -1 || ldswork.get(0) == -1;
  solve_sylvester(call, trana, tranb, isgn, m, n, a, lda, b, ldb, c, ldc, scale, true, is_query);
  const auto tell = [&] {
    const SylvesterBlocks<T> blocks(m, n);
    iwork.set(0, blocks.integers());
    if (is_query) blocks.tell(swork, ldswork);
  };
  if (is_query) call.unless_host_answers(tell);
  if (call.has_device_succeeded()) tell();
}

template <class T>
void complex_trsyl3(LapackCall& call, In<Trans> trana, In<Trans> tranb, In<Index> isgn, In<Index> m,
                    In<Index> n, const T* a, In<Index> lda, const T* b, In<Index> ldb, T* c,
                    In<Index> ldc, Real<T>* scale, Real<T>* swork, Integers ldswork) {
  const bool is_query = ldswork.get(0) == -1;
  solve_sylvester(call, trana, tranb, isgn, m, n, a, lda, b, ldb, c, ldc, scale, true, is_query);
  if (is_query) call.unless_host_answers([&] { SylvesterBlocks<T>(m, n).tell(swork, ldswork); });
}

}  // namespace

FERRYBLAS_LAPACK(trsyl)
FERRYBLAS_LAPACK_REAL(trsyl3, trsyl3)
FERRYBLAS_LAPACK_COMPLEX(trsyl3, complex_trsyl3)

}  // namespace ferryblas::netlib
