// Vector routines. None has an argument that can be bad, but for omatcopy.
//
// A host BLAS may unroll or thread a loop whose output has a zero increment, so those are repaired.
#pragma once

#include "netlib/dispatch.h"
#include "netlib/views.h"
#include "netlib/xerbla.h"

namespace ferryblas::netlib {

using host::Library;

// The result of a search. Fortran counts from 1 and CBLAS from 0; both give 0 for an empty vector.
struct Position {
  Index from_one;

  explicit operator Index() const { return from_one; }
  explicit operator std::size_t() const { return std::max<Index>(from_one - 1, 0); }
};

// Elementwise has one type of view for inputs and outputs.
template <class T>
T* only_read(const T* x) {
  return const_cast<T*>(x);
}

template <class T>
auto update(Update kind, Index n, const T* x, Index incx, T* y, Index incy, T h0 = {}, T h1 = {}) {
  return [=] {
    return Elementwise<T>{kind, vector(only_read(x), n, incx), vector(y, n, incy), {h0, h1}};
  };
}

template <class T>
auto rotation(Index n, T* x, Index incx, T* y, Index incy, std::array<Real<T>, 4> h) {
  return [=] {
    return Elementwise<T>{
        Update::rotate, vector(x, n, incx), vector(y, n, incy), {h[0], h[1], h[2], h[3]}};
  };
}

template <class T>
auto reduction(Fold kind, Index n, const T* x, Index incx) {
  return [=] { return Reduction<T>{kind, vector(x, n, incx)}; };
}

// Whether a complex vector is also a real one of length 2 n.
constexpr bool is_real_vector(Index n, Index inc) { return inc == 1 && n < 1 << 30; }

template <class T>
void swap(Call& call, Index n, T* x, Index incx, T* y, Index incy) {
  if (n <= 0) return;
  const auto describe = update(Update::swap, n, x, incx, y, incy);
  dispatch<T>(call, {n}, {n, incx}, {n, incy}, describe, [=](auto host) {
    if (incx == 0 || incy == 0) return host.repair();
    host(n, x, incx, y, incy);
  });
}

template <class T>
void copy(Call& call, Index n, const T* x, Index incx, T* y, Index incy) {
  if (n <= 0) return;
  const auto describe = update(Update::copy, n, x, incx, y, incy);
  dispatch<T>(call, {n}, {n, incx}, {n, incy}, describe, [=](auto host) {
    if (incy == 0) return host.repair();
    host(n, x, incx, y, incy);
  });
}

// OpenBLAS stores zeros where Netlib multiplies by zero, and may multiply by the zero imaginary
// part of a real factor.
template <class T, class Factor = T>
void scal(Call& call, Index n, Factor alpha, T* x, Index incx) {
  if (n <= 0 || incx <= 0 || alpha == Factor{1}) return;
  constexpr bool by_real = !std::is_same_v<T, Factor>;
  constexpr Update kind = by_real ? Update::scale_by_real : Update::scale;
  const auto describe = update<T>(kind, n, x, incx, x, incx, alpha);
  dispatch<T>(call, {n}, {n, incx}, {}, describe, [=](auto host) {
    if (alpha == Factor{0} || (by_real && !is_real_vector(n, incx))) return host.repair();
    if (!by_real) return host(n, alpha, x, incx);
    constexpr auto real_scal = is_double(type_of<T>) ? &Library::dscal : &Library::sscal;
    if (!host.has(real_scal)) return host.repair();
    host.by(real_scal, 2 * n, alpha, x, incx);
  });
}

// OpenBLAS's kernels for processors that it does not know get a complex x with no stride wrong.
template <class T>
void axpy(Call& call, Index n, T alpha, const T* x, Index incx, T* y, Index incy) {
  if (n <= 0 || alpha == T{0}) return;
  const auto describe = update(Update::axpy, n, x, incx, y, incy, alpha);
  dispatch<T>(call, {n}, {n, incx}, {n, incy}, describe, [=](auto host) {
    if (incy == 0 || (is_complex<T> && incx == 0)) return host.repair();
    host(n, alpha, x, incx, y, incy);
  });
}

template <class T>
void axpby(Call& call, Index n, T alpha, const T* x, Index incx, T beta, T* y, Index incy) {
  if (n <= 0 || (alpha == T{0} && beta == T{1})) return;
  const auto describe = update(Update::axpby, n, x, incx, y, incy, alpha, beta);
  dispatch<T>(call, {n}, {n, incx}, {n, incy}, describe, [=](auto host) {
    if (incy == 0 || alpha == T{0} || beta == T{0}) return host.repair();
    host(n, alpha, x, incx, beta, y, incy);
  });
}

template <class T>
void rot(Call& call, Index n, T* x, Index incx, T* y, Index incy, Real<T> c, Real<T> s) {
  if (n <= 0) return;
  const auto describe = rotation(n, x, incx, y, incy, {c, s, -s, c});
  dispatch<T>(call, {n}, {n, incx}, {n, incy}, describe, [=](auto host) {
    if (incx == 0 || incy == 0) return host.repair();
    host(n, x, incx, y, incy, c, s);
  });
}

// OpenBLAS has the reference's loop, with its 32-bit offsets.
template <class T>
void rotm(Call& call, Index n, T* x, Index incx, T* y, Index incy, const T* param) {
  if (n <= 0 || param[0] == -2) return;
  const auto describe = [=] {
    std::array<T, 4> h{1, 1, -1, 1};
    if (param[0] != 0) h = {param[1], h[1], h[2], param[4]};
    if (param[0] <= 0) h = {h[0], param[3], param[2], h[3]};
    return rotation(n, x, incx, y, incy, h)();
  };
  dispatch<T>(call, {n}, describe, [=](auto host) {
    const bool is_near = Walk{n, incx}.is_near() && Walk{n, incy}.is_near();
    if (incx == 0 || incy == 0 || !is_near) return host.repair();
    host(n, x, incx, y, incy, param);
  });
}

template <class T>
T result_as(const Call& call) {
  if constexpr (is_complex<T>) {
    return static_cast<T>(call.result.value);
  } else {
    return static_cast<T>(call.result.value.real());
  }
}

template <class T, bool conjugating = false>
T dot(Call& call, Index n, const T* x, Index incx, const T* y, Index incy) {
  if (n <= 0) return {};
  const auto describe = [=] {
    return Reduction<T>{Fold::dot, vector(x, n, incx).conjugated_if(conjugating),
                        vector(y, n, incy)};
  };
  dispatch<T>(call, {n}, {n, incx}, {n, incy}, describe, [=, &call](auto host) {
    // Fortran compilers disagree on how a complex value is returned.
    if (!is_complex<T> || !host.has_cblas()) return host.template value<T>(n, x, incx, y, incy);
    T result{};
    host.cblas(n, x, incx, y, incy, &result);
    call.result.value = result;
  });
  return result_as<T>(call);
}

// OpenBLAS multiplies in single precision.
inline double dsdot(Call& call, Index n, const float* x, Index incx, const float* y, Index incy) {
  if (n <= 0) return 0;
  const auto describe = [=] {
    return Reduction<float>{Fold::wide_dot, vector(x, n, incx), vector(y, n, incy)};
  };
  dispatch<float>(call, {n}, describe, [](auto host) { host.ourselves(); });
  return result_as<double>(call);
}

inline float sdsdot(Call& call, Index n, float sb, const float* x, Index incx, const float* y,
                    Index incy) {
  return n <= 0 ? sb : static_cast<float>(sb + dsdot(call, n, x, incx, y, incy));
}

// OpenBLAS answers 0 unless the increment is positive.
template <class T>
Real<T> nrm2(Call& call, Index n, const T* x, Index incx) {
  if (n <= 0) return 0;
  dispatch<T>(call, {n}, {n, incx}, {}, reduction(Fold::norm, n, x, incx), [=](auto host) {
    if (incx <= 0) return host.repair();
    host.template value<Real<T>>(n, x, incx);
  });
  return result_as<Real<T>>(call);
}

// asum and sum. Some releases of OpenBLAS miscount in ?sum, and in scasum on contiguous vectors.
template <class T, Fold kind>
Real<T> sum(Call& call, Index n, const T* x, Index incx) {
  if (n <= 0 || incx <= 0) return 0;
  dispatch<T>(call, {n}, {n, incx}, {}, reduction(kind, n, x, incx), [=, &call](auto host) {
    if (kind == Fold::sum) return host.repair();
    if (type_of<T> != Type::c || !is_real_vector(n, incx)) {
      return host.template value<Real<T>>(n, x, incx);
    }
    if (!host.has(&Library::sasum)) return host.repair();
    call.result.value = host.template by<float>(&Library::sasum, 2 * n, x, incx);
  });
  return result_as<Real<T>>(call);
}

// i?amax, i?amin, i?max and i?min.
template <class T, Fold kind>
Position search(Call& call, Index n, const T* x, Index incx) {
  if (n <= 0 || incx <= 0) return {0};
  dispatch<T>(call, {n}, {n, incx}, {}, reduction(kind, n, x, incx), [=](auto host) {
    if (is_complex<T> && (kind == Fold::argmax || kind == Fold::argmin)) return host.repair();
    host.position(n, x, incx);
  });
  return {call.result.position + 1};
}

template <class T>
void omatcopy(Call& call, Layout layout, Trans trans, Index rows, Index cols, T alpha, const T* a,
              Index lda, T* b, Index ldb) {
  if (rejects(call, valid(layout), valid(trans) || trans == Trans::conjugate, rows >= 0, cols >= 0,
              any, any, spans(lda, layout, rows, cols), any,
              spans(ldb, layout, rows, cols, trans))) {
    return;
  }
  if (rows == 0 || cols == 0) return;
  const auto describe = [=] {
    const Matrix<T> from = op(trans, dense(layout, only_read(a), rows, cols, lda));
    return Elementwise<T>{
        Update::scale, from, dense(layout, b, from.rows, from.cols, ldb), {alpha}};
  };
  if (alpha == T{0}) return settle(call, alpha, describe().y);
  // Libraries disagree on the arguments of the Fortran routine.
  dispatch<T>(call, {rows, cols}, describe, [=](auto host) {
    if constexpr (is_complex<T>) {
      host.cblas(layout, trans, rows, cols, &alpha, a, lda, b, ldb);
    } else {
      host.cblas(layout, trans, rows, cols, alpha, a, lda, b, ldb);
    }
  });
}

}  // namespace ferryblas::netlib
