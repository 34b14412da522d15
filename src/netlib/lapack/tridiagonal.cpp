// The steps of the Hermitian eigensolver: to a tridiagonal matrix, its eigenproblem, and back.
#include <bit>

#include "lapack/tridiagonal/cost.h"
#include "lapack/tridiagonal/drivers.h"
#include "netlib/lapack/export.h"

namespace ferryblas::netlib {
namespace {

template <class T>
void sytrd(LapackCall& call, In<Uplo> uplo, In<Index> n, T* a, In<Index> lda, Real<T>* d,
           Real<T>* e, T* tau, T* work, In<Index> lwork) {
  call.require(uplo, valid(uplo));
  call.require(n, n >= 0);
  call.require(lda, spans(lda, n));
  call.workspace(work, lwork, 1);
  if (call.is_settled() || n == 0 || call.stays_with_host_driver()) return;
  call.dispatch<T>(
      {n, n}, [&] { return cost::hetrd(n); },
      [&] { lapack::hetrd(half(uplo, a, n, lda), d, e, tau); });
}

enum class Compz : char { values = 'N', times_basis = 'V', vectors = 'I' };

// The least lengths of stedc's work arrays.
struct StedcLengths {
  Index complexes = 1, reals = 1, integers = 1;

  StedcLengths(Compz compz, Index n, Index parts) {
    constexpr Index largest_leaf = 25;
    if (n <= 1 || compz == Compz::values) return;
    const Index levels = std::bit_width(static_cast<std::uint64_t>(n - 1));
    if (n <= largest_leaf) {
      reals = 2 * (n - 1);
    } else if (compz == Compz::times_basis) {
      complexes = n * n;
      reals = 1 + n * (3 + 2 * levels + 4 * n);
      integers = 6 + n * (6 + 5 * levels);
    } else {
      reals = 1 + n * (4 + parts * n);
      integers = 3 + 5 * n;
    }
  }
};

template <class T>
void solve_tridiagonal(LapackCall& call, In<Compz> compz, In<Index> n, Real<T>* d, Real<T>* e, T* z,
                       In<Index> ldz) {
  const bool is_basis = compz == Compz::times_basis;
  const Index k = compz == Compz::values ? 0 : n;
  call.require(compz, compz == Compz::values || compz == Compz::vectors || is_basis);
  call.require(n, n >= 0);
  call.require(ldz, spans(ldz, k));
  if (call.is_settled() || n == 0 || call.stays_with_host_driver()) return;
  // At order 1, LAPACK sets z to 1 whatever basis it held.
  call.dispatch<T>(
      {n, n, k}, [&] { return cost::stedc(n, k, is_basis, parts(type_of<T>)); },
      [&] { return lapack::stedc(n, d, e, dense(z, n, k, ldz), is_basis && n > 1); });
}

template <class T>
void real_stedc(LapackCall& call, In<Compz> compz, In<Index> n, T* d, T* e, T* z, In<Index> ldz,
                T* work, In<Index> lwork, Integers iwork, In<Index> liwork) {
  const StedcLengths least(compz, n, 1);
  call.workspace(work, lwork, least.reals);
  call.workspace(iwork, liwork, least.integers);
  solve_tridiagonal(call, compz, n, d, e, z, ldz);
}

template <class T>
void complex_stedc(LapackCall& call, In<Compz> compz, In<Index> n, Real<T>* d, Real<T>* e, T* z,
                   In<Index> ldz, T* work, In<Index> lwork, Real<T>* rwork, In<Index> lrwork,
                   Integers iwork, In<Index> liwork) {
  const StedcLengths least(compz, n, 2);
  call.workspace(work, lwork, least.complexes);
  call.workspace(rwork, lrwork, least.reals);
  call.workspace(iwork, liwork, least.integers);
  solve_tridiagonal(call, compz, n, d, e, z, ldz);
}

template <class T>
void ormtr(LapackCall& call, In<Side> side, In<Uplo> uplo, In<Trans> trans, In<Index> m,
           In<Index> n, const T* a, In<Index> lda, const T* tau, T* c, In<Index> ldc, T* work,
           In<Index> lwork) {
  const bool is_left = side == Side::left;
  const Index order = is_left ? m : n, others = is_left ? n : m;
  call.require(side, valid(side));
  call.require(uplo, valid(uplo));
  call.require(
      trans, trans == Trans::none || trans == (is_complex<T> ? Trans::adjoint : Trans::transpose));
  call.require(m, m >= 0);
  call.require(n, n >= 0);
  call.require(lda, spans(lda, order));
  call.require(ldc, spans(ldc, m));
  call.workspace(work, lwork, others);
  if (call.is_settled() || others == 0 || order <= 1 || call.stays_with_host_driver()) return;
  call.dispatch<T>(
      {order, order, others}, [&] { return cost::ormtr(order, others); },
      [&] {
        const Matrix<T> target = dense(c, m, n, ldc);
        lapack::ormtr(transposes(trans) == is_left, conjugates(trans), half(uplo, a, order, lda),
                      vector(tau, order - 1, 1), is_left ? target : target.transposed());
      });
}

}  // namespace

FERRYBLAS_LAPACK_REAL(sytrd, sytrd)
FERRYBLAS_LAPACK_COMPLEX(hetrd, sytrd)
FERRYBLAS_LAPACK_REAL(stedc, real_stedc)
FERRYBLAS_LAPACK_COMPLEX(stedc, complex_stedc)
FERRYBLAS_LAPACK_REAL(ormtr, ormtr)
FERRYBLAS_LAPACK_COMPLEX(unmtr, ormtr)

}  // namespace ferryblas::netlib
