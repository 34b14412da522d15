// Symmetric and Hermitian indefinite systems. Complex types have both.
#include "lapack/indefinite/cost.h"
#include "lapack/indefinite/drivers.h"
#include "netlib/lapack/condition.h"
#include "netlib/lapack/export.h"

namespace ferryblas::netlib {
namespace {

template <Structure structure>
struct Indefinite {
  // Checks the arguments that come first in all routines, of which some have no right-hand sides.
  template <class T>
  static Matrix<T> checked_half(LapackCall& call, In<Uplo> uplo, In<Index> n, In<Index> nrhs, T* a,
                                In<Index> lda) {
    call.require(uplo, valid(uplo));
    call.require(n, n >= 0);
    call.require(nrhs, nrhs >= 0);
    call.require(lda, spans(lda, n));
    Matrix<T> view = half(uplo, a, n, lda);
    view.structure = structure;
    return view;
  }

  template <class T>
  static void sytrf(LapackCall& call, In<Uplo> uplo, In<Index> n, T* a, In<Index> lda,
                    Integers ipiv, T* work, In<Index> lwork) {
    sysv<T>(call, uplo, n, 0, a, lda, ipiv, nullptr, lda, work, lwork);
  }

  template <class T>
  static void sysv(LapackCall& call, In<Uplo> uplo, In<Index> n, In<Index> nrhs, T* a,
                   In<Index> lda, Integers ipiv, T* b, In<Index> ldb, T* work, In<Index> lwork) {
    const Matrix<T> given = checked_half(call, uplo, n, nrhs, a, lda);
    call.require(ldb, spans(ldb, n));
    call.workspace(work, lwork, 1);
    if (call.is_settled() || n == 0) return;
    call.dispatch<T>(
        {n, n, nrhs}, [&] { return cost::sysv(n, nrhs); },
        [&] { return lapack::sysv(given, ipiv, dense(b, n, nrhs, ldb)); });
  }

  template <class T>
  static void sytrs(LapackCall& call, In<Uplo> uplo, In<Index> n, In<Index> nrhs, const T* a,
                    In<Index> lda, Integers ipiv, T* b, In<Index> ldb) {
    const Matrix<const T> factors = checked_half(call, uplo, n, nrhs, a, lda);
    call.require(ldb, spans(ldb, n));
    if (call.is_settled() || n == 0 || nrhs == 0) return;
    call.dispatch<T>(
        {n, n, nrhs}, [&] { return cost::sytrs(n, nrhs); },
        [&] { lapack::sytrs(factors, ipiv, dense(b, n, nrhs, ldb)); });
  }

  template <class T>
  static void sytri(LapackCall& call, In<Uplo> uplo, In<Index> n, T* a, In<Index> lda,
                    Integers ipiv, T* /*work*/) {
    const Matrix<T> factors = checked_half(call, uplo, n, 0, a, lda);
    if (call.is_settled() || n == 0) return;
    call.dispatch<T>(
        {n, n}, [&] { return cost::sytri(n); }, [&] { return lapack::sytri(factors, ipiv); });
  }

  template <class T>
  static void complex_sycon(LapackCall& call, In<Uplo> uplo, In<Index> n, const T* a, In<Index> lda,
                            Integers ipiv, In<Real<T>> anorm, Real<T>* rcond, T* /*work*/) {
    const Matrix<const T> factors = checked_half(call, uplo, n, 0, a, lda);
    call.require(anorm, !std::isless(anorm, Real<T>{0}));
    if (call.is_settled() || is_obvious(n, anorm, rcond)) return;
    call.dispatch<T>(
        {n, n}, [&] { return cost::sycon(n); },
        [&] { *rcond = lapack::sycon(factors, ipiv, anorm); });
  }

  template <class T>
  static void real_sycon(LapackCall& call, In<Uplo> uplo, In<Index> n, const T* a, In<Index> lda,
                         Integers ipiv, In<T> anorm, T* rcond, T* work, Integers /*iwork*/) {
    complex_sycon(call, uplo, n, a, lda, ipiv, anorm, rcond, work);
  }
};

using SymmetricSystem = Indefinite<Structure::symmetric>;
using HermitianSystem = Indefinite<Structure::hermitian>;

}  // namespace

#define EXPORT_BOTH(ending)                                         \
  FERRYBLAS_LAPACK_REAL(sy##ending, SymmetricSystem::sy##ending)    \
  FERRYBLAS_LAPACK_COMPLEX(sy##ending, SymmetricSystem::sy##ending) \
  FERRYBLAS_LAPACK_COMPLEX(he##ending, HermitianSystem::sy##ending)
EXPORT_BOTH(trf)
EXPORT_BOTH(sv)
EXPORT_BOTH(trs)
EXPORT_BOTH(tri)
#undef EXPORT_BOTH

FERRYBLAS_LAPACK_REAL(sycon, SymmetricSystem::real_sycon)
FERRYBLAS_LAPACK_COMPLEX(sycon, SymmetricSystem::complex_sycon)
FERRYBLAS_LAPACK_COMPLEX(hecon, HermitianSystem::complex_sycon)

}  // namespace ferryblas::netlib
