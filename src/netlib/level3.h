// Matrix-matrix routines. A row-major call is the column-major one for the transposed result.
#pragma once

#include "netlib/level2.h"

namespace ferryblas::netlib {

// Dispatches a product, unless all that it has to do is scale c.
template <class T, class Describe, class Forward>
void multiply(Call& call, Shape shape, T alpha, Describe describe, Forward forward) {
  if (shape.m == 0 || shape.n == 0) return;
  if (shape.k != 0 && alpha != T{0}) [[likely]] {
    return dispatch<T>(call, shape, describe, forward);
  }
  const Product<T> product = describe();
  settle(call, product.beta, product.c);
}

template <class T>
void gemm(Call& call, Layout layout, Trans transa, Trans transb, Index m, Index n, Index k, T alpha,
          const T* a, Index lda, const T* b, Index ldb, T beta, T* c, Index ldc) {
  if (rejects(call, valid(layout), valid(transa), valid(transb), m >= 0, n >= 0, k >= 0, any, any,
              spans(lda, layout, m, k, transa), any, spans(ldb, layout, k, n, transb), any, any,
              spans(ldc, layout, m, n))) {
    return;
  }
  const auto describe = [=] {
    return Product<T>{alpha, op(transa, layout, a, m, k, lda), op(transb, layout, b, k, n, ldb),
                      beta, dense(layout, c, m, n, ldc)};
  };
  multiply(call, {m, n, k}, alpha, describe, [=](auto host) {
    if (fallback::is_too_far_apart<T>(ldc) && is_small(Shape{m, n, k}, type_of<T>))
      return host.repair();
    if (layout == Layout::columns) {
      return host(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
    }
    host(transb, transa, n, m, k, alpha, b, ldb, a, lda, beta, c, ldc);
  });
}

// Few hosts have it, and OpenBLAS's works by gemv.
template <class T>
void gemmtr(Call& call, Layout layout, Uplo uplo, Trans transa, Trans transb, Index n, Index k,
            T alpha, const T* a, Index lda, const T* b, Index ldb, T beta, T* c, Index ldc) {
  if (rejects(call, valid(layout), valid(uplo), valid(transa), valid(transb), n >= 0, k >= 0, any,
              any, spans(lda, layout, n, k, transa), any, spans(ldb, layout, k, n, transb), any,
              any, spans(ldc, layout, n, n))) {
    return;
  }
  const auto describe = [=] {
    return Product<T>{alpha, op(transa, layout, a, n, k, lda), op(transb, layout, b, k, n, ldb),
                      beta, half(layout, uplo, c, n, ldc)};
  };
  multiply(call, {n, n, k}, alpha, describe, [](auto host) { host.ourselves(); });
}

// And hemm.
template <class T, Structure structure = Structure::symmetric>
void symm(Call& call, Layout layout, Side side, Uplo uplo, Index m, Index n, T alpha, const T* a,
          Index lda, const T* b, Index ldb, T beta, T* c, Index ldc) {
  const Index k = side == Side::left ? m : n;
  if (rejects(call, valid(layout), valid(side), valid(uplo), m >= 0, n >= 0, any, any,
              spans(lda, layout, k, k), any, spans(ldb, layout, m, n), any, any,
              spans(ldc, layout, m, n))) {
    return;
  }
  const auto describe = [=] {
    Product<T> product{alpha, with(structure, half(layout, uplo, a, k, lda)),
                       dense(layout, b, m, n, ldb), beta, dense(layout, c, m, n, ldc)};
    if (side == Side::right) std::swap(product.a, product.b);
    return product;
  };
  multiply(call, {m, n, k}, alpha, describe, [=](auto host) {
    if (layout == Layout::columns) {
      return host(side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc);
    }
    host(opposite(side), opposite(uplo), n, m, alpha, a, lda, b, ldb, beta, c, ldc);
  });
}

// The flag that turns the operands of a rank update over. A real routine accepts the other too.
template <bool hermitian>
inline constexpr Trans turned = hermitian ? Trans::adjoint : Trans::transpose;

template <class T, bool hermitian>
constexpr bool suits_rank_update(Trans trans) {
  return is_complex<T> ? trans == Trans::none || trans == turned<hermitian> : valid(trans);
}

// And herk.
template <class T, bool hermitian = false, class Scalar = std::conditional_t<hermitian, Real<T>, T>>
void syrk(Call& call, Layout layout, Uplo uplo, Trans trans, Index n, Index k, Scalar alpha,
          const T* a, Index lda, Scalar beta, T* c, Index ldc) {
  if (rejects(call, valid(layout), valid(uplo), suits_rank_update<T, hermitian>(trans), n >= 0,
              k >= 0, any, any, spans(lda, layout, n, k, trans), any, any,
              spans(ldc, layout, n, n))) {
    return;
  }
  const auto describe = [=] {
    const Matrix<const T> factor = op(trans, layout, a, n, k, lda);
    return rank_update<T>(hermitian, false, alpha, factor, factor, beta,
                          half(layout, uplo, c, n, ldc));
  };
  multiply<T>(call, {n, n, k}, alpha, describe, [=](auto host) {
    const bool turns = transposes(trans) == (layout == Layout::columns);
    host(by_columns(layout, uplo), turns ? turned<hermitian> : Trans::none, n, k, alpha, a, lda,
         beta, c, ldc);
  });
}

// And her2k.
template <class T, bool hermitian = false, class Beta = std::conditional_t<hermitian, Real<T>, T>>
void syr2k(Call& call, Layout layout, Uplo uplo, Trans trans, Index n, Index k, T alpha, const T* a,
           Index lda, const T* b, Index ldb, Beta beta, T* c, Index ldc) {
  if (rejects(call, valid(layout), valid(uplo), suits_rank_update<T, hermitian>(trans), n >= 0,
              k >= 0, any, any, spans(lda, layout, n, k, trans), any,
              spans(ldb, layout, n, k, trans), any, any, spans(ldc, layout, n, n))) {
    return;
  }
  const auto describe = [=] {
    return rank_update<T>(hermitian, true, alpha, op(trans, layout, a, n, k, lda),
                          op(trans, layout, b, n, k, ldb), beta, half(layout, uplo, c, n, ldc));
  };
  multiply(call, {n, n, k}, alpha, describe, [=](auto host) {
    const bool turns = transposes(trans) == (layout == Layout::columns);
    host(by_columns(layout, uplo), turns ? turned<hermitian> : Trans::none, n, k,
         hermitian && layout == Layout::rows ? conjugate(alpha) : alpha, a, lda, b, ldb, beta, c,
         ldc);
  });
}

// And trsm.
template <class T, template <class> class Operation>
void trmm(Call& call, Layout layout, Side side, Uplo uplo, Trans trans, Diag diag, Index m, Index n,
          T alpha, const T* a, Index lda, T* b, Index ldb) {
  const Index k = side == Side::left ? m : n;
  if (rejects(call, valid(layout), valid(side), valid(uplo), valid(trans), valid(diag), m >= 0,
              n >= 0, any, any, spans(lda, layout, k, k), any, spans(ldb, layout, m, n))) {
    return;
  }
  if (m == 0 || n == 0) return;
  if (alpha == T{0}) return settle(call, alpha, dense(layout, b, m, n, ldb));
  const auto describe = [=] {
    const Matrix<const T> triangle = triangular(uplo, trans, diag, half(layout, uplo, a, k, lda));
    const Matrix<T> block = dense(layout, b, m, n, ldb);
    if (side == Side::left) return in_place<Operation>(alpha, triangle, block);
    return in_place<Operation>(alpha, triangle.transposed(), block.transposed());
  };
  dispatch<T>(call, {m, n, k}, describe, [=](auto host) {
    if (layout == Layout::columns) {
      return host(side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb);
    }
    host(opposite(side), opposite(uplo), trans, diag, n, m, alpha, a, lda, b, ldb);
  });
}

}  // namespace ferryblas::netlib
