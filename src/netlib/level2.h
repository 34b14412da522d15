// Matrix-vector routines. A row-major call is the column-major one on the transpose. Where that
// would leave a complex matrix conjugated, it goes to the host's CBLAS as it came.
#pragma once

#include "netlib/dispatch.h"
#include "netlib/views.h"
#include "netlib/xerbla.h"

namespace ferryblas::netlib {

// Complex level 2 has Hermitian matrices where real level 2 has symmetric ones.
template <class T>
inline constexpr Structure self_adjoint =
    is_complex<T> ? Structure::hermitian : Structure::symmetric;

template <class T>
constexpr bool needs_cblas(Layout layout, Trans trans = Trans::adjoint) {
  return is_complex<T> && layout == Layout::rows && trans == Trans::adjoint;
}

// y = alpha a x + beta y, where matrix() gives the view of a.
template <class T, class View, class Forward>
void multiply_vector(Call& call, Shape shape, T alpha, View matrix, const T* x, Index incx, T beta,
                     T* y, Index incy, Forward forward) {
  const auto describe = [=] {
    const Matrix<const T> a = matrix();
    return Product<T>{alpha, a, vector(x, a.cols, incx), beta, vector(y, a.rows, incy)};
  };
  const Index rows = matrix().rows;
  if (alpha == T{0}) return settle(call, beta, vector(y, rows, incy));
  dispatch<T>(call, shape, {matrix().cols, incx}, {rows, incy}, describe, forward);
}

template <class T>
void gemv(Call& call, Layout layout, Trans trans, Index m, Index n, T alpha, const T* a, Index lda,
          const T* x, Index incx, T beta, T* y, Index incy) {
  if (rejects(call, valid(layout), valid(trans), m >= 0, n >= 0, any, any, spans(lda, layout, m, n),
              any, incx != 0, any, any, incy != 0)) {
    return;
  }
  if (m == 0 || n == 0) return;
  const auto matrix = [=] { return op(trans, dense(layout, a, m, n, lda)); };
  multiply_vector(call, {m, n}, alpha, matrix, x, incx, beta, y, incy, [=](auto host) {
    if (needs_cblas<T>(layout, trans)) {
      return host.cblas(layout, trans, m, n, &alpha, a, lda, x, incx, &beta, y, incy);
    }
    if (layout == Layout::columns) return host(trans, m, n, alpha, a, lda, x, incx, beta, y, incy);
    host(opposite(trans), n, m, alpha, a, lda, x, incx, beta, y, incy);
  });
}

template <class T>
void gbmv(Call& call, Layout layout, Trans trans, Index m, Index n, Index kl, Index ku, T alpha,
          const T* a, Index lda, const T* x, Index incx, T beta, T* y, Index incy) {
  if (rejects(call, valid(layout), valid(trans), m >= 0, n >= 0, kl >= 0, ku >= 0, any, any,
              lda > kl + ku, any, incx != 0, any, any, incy != 0)) {
    return;
  }
  if (m == 0 || n == 0) return;
  const auto matrix = [=] { return op(trans, banded(layout, a, m, n, {kl, ku}, lda)); };
  multiply_vector(call, {m, kl + ku + 1}, alpha, matrix, x, incx, beta, y, incy, [=](auto host) {
    if (needs_cblas<T>(layout, trans)) {
      return host.cblas(layout, trans, m, n, kl, ku, &alpha, a, lda, x, incx, &beta, y, incy);
    }
    if (layout == Layout::columns) {
      return host(trans, m, n, kl, ku, alpha, a, lda, x, incx, beta, y, incy);
    }
    host(opposite(trans), n, m, ku, kl, alpha, a, lda, x, incx, beta, y, incy);
  });
}

// And hemv. The same goes for the routines below.
template <class T>
void symv(Call& call, Layout layout, Uplo uplo, Index n, T alpha, const T* a, Index lda, const T* x,
          Index incx, T beta, T* y, Index incy) {
  if (rejects(call, valid(layout), valid(uplo), n >= 0, any, any, spans(lda, layout, n, n), any,
              incx != 0, any, any, incy != 0)) {
    return;
  }
  if (n == 0) return;
  const auto matrix = [=] { return with(self_adjoint<T>, half(layout, uplo, a, n, lda)); };
  multiply_vector(call, {n, n}, alpha, matrix, x, incx, beta, y, incy, [=](auto host) {
    if (needs_cblas<T>(layout)) {
      return host.cblas(layout, uplo, n, &alpha, a, lda, x, incx, &beta, y, incy);
    }
    const Uplo stored = by_columns(layout, uplo);
    if constexpr (type_of<T> == Type::s) {
      if (stored == Uplo::lower && fallback::meets_flaw_in_ssymv(n) &&
          host.has(&host::Library::flawed_ssymv)) {
        return host.instead(fallback::avoid_flawed_ssymv);
      }
    }
    host(stored, n, alpha, a, lda, x, incx, beta, y, incy);
  });
}

template <class T>
void sbmv(Call& call, Layout layout, Uplo uplo, Index n, Index k, T alpha, const T* a, Index lda,
          const T* x, Index incx, T beta, T* y, Index incy) {
  if (rejects(call, valid(layout), valid(uplo), n >= 0, k >= 0, any, any, lda > k, any, incx != 0,
              any, any, incy != 0)) {
    return;
  }
  if (n == 0) return;
  const auto matrix = [=] {
    return with(self_adjoint<T>, banded_half(layout, uplo, a, n, k, lda));
  };
  multiply_vector(call, {n, k + 1}, alpha, matrix, x, incx, beta, y, incy, [=](auto host) {
    if (needs_cblas<T>(layout)) {
      return host.cblas(layout, uplo, n, k, &alpha, a, lda, x, incx, &beta, y, incy);
    }
    host(by_columns(layout, uplo), n, k, alpha, a, lda, x, incx, beta, y, incy);
  });
}

template <class T>
void spmv(Call& call, Layout layout, Uplo uplo, Index n, T alpha, const T* a, const T* x,
          Index incx, T beta, T* y, Index incy) {
  if (rejects(call, valid(layout), valid(uplo), n >= 0, any, any, any, incx != 0, any, any,
              incy != 0)) {
    return;
  }
  if (n == 0) return;
  const auto matrix = [=] { return with(self_adjoint<T>, packed_half(layout, uplo, a, n)); };
  multiply_vector(call, {n, n}, alpha, matrix, x, incx, beta, y, incy, [=](auto host) {
    if (needs_cblas<T>(layout)) {
      return host.cblas(layout, uplo, n, &alpha, a, x, incx, &beta, y, incy);
    }
    host(by_columns(layout, uplo), n, alpha, a, x, incx, beta, y, incy);
  });
}

// b = alpha a b or b = alpha inverse(a) b, as Operation says, for a triangular a.
template <template <class> class Operation, class T>
Operation<T> in_place(T alpha, const Matrix<const T>& a, const Matrix<T>& b) {
  if constexpr (std::is_same_v<Operation<T>, Solve<T>>) {
    return {alpha, a, b};
  } else {
    return {alpha, a, b, T{0}, b};
  }
}

// What the triangular routines share. `storage` is the arguments between n and x.
template <class T, template <class> class Operation, class View, class... Storage>
void apply_triangle(Call& call, Shape shape, Layout layout, Uplo uplo, Trans trans, Diag diag,
                    View matrix, T* x, Index incx, Storage... storage) {
  const Index n = shape.m;
  if (n == 0) return;
  const auto describe = [=] {
    return in_place<Operation>(T{1}, triangular(uplo, trans, diag, matrix()), vector(x, n, incx));
  };
  dispatch<T>(call, shape, {n, incx}, {}, describe, [=](auto host) {
    if (needs_cblas<T>(layout, trans)) {
      return host.cblas(layout, uplo, trans, diag, n, storage..., x, incx);
    }
    host(by_columns(layout, uplo), by_columns(layout, trans), diag, n, storage..., x, incx);
  });
}

// And trsv.
template <class T, template <class> class Operation>
void trmv(Call& call, Layout layout, Uplo uplo, Trans trans, Diag diag, Index n, const T* a,
          Index lda, T* x, Index incx) {
  if (rejects(call, valid(layout), valid(uplo), valid(trans), valid(diag), n >= 0, any,
              spans(lda, layout, n, n), any, incx != 0)) {
    return;
  }
  const auto matrix = [=] { return half(layout, uplo, a, n, lda); };
  apply_triangle<T, Operation>(call, {n, n}, layout, uplo, trans, diag, matrix, x, incx, a, lda);
}

template <class T, template <class> class Operation>
void tbmv(Call& call, Layout layout, Uplo uplo, Trans trans, Diag diag, Index n, Index k,
          const T* a, Index lda, T* x, Index incx) {
  if (rejects(call, valid(layout), valid(uplo), valid(trans), valid(diag), n >= 0, k >= 0, any,
              lda > k, any, incx != 0)) {
    return;
  }
  const auto matrix = [=] { return banded_half(layout, uplo, a, n, k, lda); };
  apply_triangle<T, Operation>(call, {n, k + 1}, layout, uplo, trans, diag, matrix, x, incx, k, a,
                               lda);
}

template <class T, template <class> class Operation>
void tpmv(Call& call, Layout layout, Uplo uplo, Trans trans, Diag diag, Index n, const T* a, T* x,
          Index incx) {
  if (rejects(call, valid(layout), valid(uplo), valid(trans), valid(diag), n >= 0, any, any,
              incx != 0)) {
    return;
  }
  const auto matrix = [=] { return packed_half(layout, uplo, a, n); };
  apply_triangle<T, Operation>(call, {n, n}, layout, uplo, trans, diag, matrix, x, incx, a);
}

template <class T, bool conjugating = false>
void ger(Call& call, Layout layout, Index m, Index n, T alpha, const T* x, Index incx, const T* y,
         Index incy, T* a, Index lda) {
  if (rejects(call, valid(layout), m >= 0, n >= 0, any, any, incx != 0, any, incy != 0, any,
              spans(lda, layout, m, n))) {
    return;
  }
  if (m == 0 || n == 0 || alpha == T{0}) return;
  const auto describe = [=] {
    return Product<T>{alpha, vector(x, m, incx),
                      vector(y, n, incy).transposed().conjugated_if(conjugating), T{1},
                      dense(layout, a, m, n, lda)};
  };
  dispatch<T>(call, {m, n}, {m, incx}, {n, incy}, describe, [=](auto host) {
    if (layout == Layout::columns) return host(m, n, alpha, x, incx, y, incy, a, lda);
    if (conjugating) return host.cblas(layout, m, n, &alpha, x, incx, y, incy, a, lda);
    host(n, m, alpha, y, incy, x, incx, a, lda);
  });
}

// c = alpha a b' + beta c on one half of c, and if `twice` the mirror image of that term as well.
// The prime is an adjoint if `hermitian`, and otherwise a transpose.
template <class T>
Product<T> rank_update(bool hermitian, bool twice, T alpha, const Matrix<const T>& a,
                       const Matrix<const T>& b, T beta, Matrix<T> c) {
  if (hermitian) c.structure = Structure::hermitian;
  Product<T> product{alpha, a, b.transposed().conjugated_if(hermitian), beta, c};
  if (twice) {
    product.alpha2 = hermitian ? conjugate(alpha) : alpha;
    product.a2 = b;
    product.b2 = a.transposed().conjugated_if(hermitian);
  }
  return product;
}

// What syr and spr share. `storage` is the arguments after incx.
template <class T, class View, class... Storage>
void update_by_one(Call& call, Layout layout, Uplo uplo, Index n, Real<T> alpha, const T* x,
                   Index incx, View matrix, Storage... storage) {
  if (n == 0 || alpha == 0) return;
  const auto describe = [=] {
    const Matrix<const T> column = vector(x, n, incx);
    return rank_update<T>(is_complex<T>, false, alpha, column, column, 1, matrix());
  };
  dispatch<T>(call, {n, n}, {n, incx}, {}, describe, [=](auto host) {
    if (needs_cblas<T>(layout)) return host.cblas(layout, uplo, n, alpha, x, incx, storage...);
    host(by_columns(layout, uplo), n, alpha, x, incx, storage...);
  });
}

template <class T>
void syr(Call& call, Layout layout, Uplo uplo, Index n, Real<T> alpha, const T* x, Index incx, T* a,
         Index lda) {
  if (rejects(call, valid(layout), valid(uplo), n >= 0, any, any, incx != 0, any,
              spans(lda, layout, n, n))) {
    return;
  }
  const auto matrix = [=] { return half(layout, uplo, a, n, lda); };
  update_by_one(call, layout, uplo, n, alpha, x, incx, matrix, a, lda);
}

template <class T>
void spr(Call& call, Layout layout, Uplo uplo, Index n, Real<T> alpha, const T* x, Index incx,
         T* a) {
  if (rejects(call, valid(layout), valid(uplo), n >= 0, any, any, incx != 0)) return;
  const auto matrix = [=] { return packed_half(layout, uplo, a, n); };
  update_by_one(call, layout, uplo, n, alpha, x, incx, matrix, a);
}

// What syr2 and spr2 share.
template <class T, class View, class... Storage>
void update_by_two(Call& call, Layout layout, Uplo uplo, Index n, T alpha, const T* x, Index incx,
                   const T* y, Index incy, View matrix, Storage... storage) {
  if (n == 0 || alpha == T{0}) return;
  const auto describe = [=] {
    return rank_update<T>(is_complex<T>, true, alpha, vector(x, n, incx), vector(y, n, incy), 1,
                          matrix());
  };
  dispatch<T>(call, {n, n}, {n, incx}, {n, incy}, describe, [=](auto host) {
    if (needs_cblas<T>(layout)) {
      return host.cblas(layout, uplo, n, &alpha, x, incx, y, incy, storage...);
    }
    host(by_columns(layout, uplo), n, alpha, x, incx, y, incy, storage...);
  });
}

template <class T>
void syr2(Call& call, Layout layout, Uplo uplo, Index n, T alpha, const T* x, Index incx,
          const T* y, Index incy, T* a, Index lda) {
  if (rejects(call, valid(layout), valid(uplo), n >= 0, any, any, incx != 0, any, incy != 0, any,
              spans(lda, layout, n, n))) {
    return;
  }
  const auto matrix = [=] { return half(layout, uplo, a, n, lda); };
  update_by_two(call, layout, uplo, n, alpha, x, incx, y, incy, matrix, a, lda);
}

template <class T>
void spr2(Call& call, Layout layout, Uplo uplo, Index n, T alpha, const T* x, Index incx,
          const T* y, Index incy, T* a) {
  if (rejects(call, valid(layout), valid(uplo), n >= 0, any, any, incx != 0, any, incy != 0)) {
    return;
  }
  const auto matrix = [=] { return packed_half(layout, uplo, a, n); };
  update_by_two(call, layout, uplo, n, alpha, x, incx, y, incy, matrix, a);
}

}  // namespace ferryblas::netlib
