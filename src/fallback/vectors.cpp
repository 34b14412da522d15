// Elementwise updates and reductions, as loops that the compiler can vectorise.
#include <cmath>
#include <numeric>

#include "fallback/compute.h"

namespace ferryblas::fallback {
namespace {

// Calls visit(x, y) on each pair of elements, in order.
template <class T, class Visit>
void for_each_pair(const Matrix<T>& xs, const Matrix<T>& ys, Visit visit) {
  const bool contiguous = xs.row_stride == 1 && ys.row_stride == 1;
  for (Index j = 0; j < ys.cols; ++j) {
    T* x = xs.address(0, j);
    T* y = ys.address(0, j);
    if (contiguous && x == y) {
      for (Index i = 0; i < ys.rows; ++i) visit(y[i], y[i]);
    } else if (contiguous) {
      for (Index i = 0; i < ys.rows; ++i) visit(x[i], y[i]);
    } else {
      for (Index i = 0; i < ys.rows; ++i) visit(x[i * xs.row_stride], y[i * ys.row_stride]);
    }
  }
}

// The sum of term(0) to term(n - 1), in independent lanes.
template <class Term>
double add_up(Index n, Term term) {
  constexpr Index width = 8;
  std::array<double, width> lanes{};
  const Index whole = round_down(n, width);
  for (Index i = 0; i < whole; i += width) {
    for (Index lane = 0; lane < width; ++lane) lanes[lane] += term(i + lane);
  }
  for (Index i = whole; i < n; ++i) lanes[0] += term(i);
  return std::accumulate(lanes.begin(), lanes.end(), 0.0);
}

template <class T>
Complex128 dot(const Matrix<const T>& x, const Matrix<const T>& y) {
  std::conditional_t<is_complex<T>, Complex128, double> sum = 0;
  for (Index i = 0; i < x.rows; ++i) sum += times(x(i, 0), y(i, 0));
  return sum;
}

template <class T>
double norm(const Matrix<const T>& x) {
  Wide sum = 0;
  for (Index i = 0; i < x.rows; ++i) {
    const Wide real = std::real(x(i, 0));
    const Wide imaginary = std::imag(x(i, 0));
    sum += real * real + imaginary * imaginary;
  }
  return static_cast<double>(std::sqrt(sum));
}

// The first position with the highest rank. A NaN wins only if it comes first.
template <class T, class Rank>
Reduced first_highest(const Matrix<const T>& x, Rank rank) {
  Reduced result;
  auto highest = rank(x.data[0]);
  for (Index i = 1; i < x.rows; ++i) {
    const auto value = rank(x.data[i * x.row_stride]);
    if (std::isgreater(value, highest)) [[unlikely]] {
      highest = value;
      result.position = i;
    }
  }
  return result;
}

template <class T>
Real<T> magnitude(T x) {
  return is_complex<T> ? std::abs(std::real(x)) + std::abs(std::imag(x)) : std::abs(std::real(x));
}

template <class T>
Real<T> signed_rank(T x) {
  return is_complex<T> ? magnitude(x) : std::real(x);
}

}  // namespace

template <class T>
void compute(const host::Library& /*library*/, const Elementwise<T>& update) {
  const bool by_columns = update.y.cols == 1 || update.y.is_column_major();
  const Matrix<T> xs = by_columns ? update.x : update.x.transposed();
  const Matrix<T> ys = by_columns ? update.y : update.y.transposed();
  const auto apply = [&](auto visit) { for_each_pair(xs, ys, visit); };
  const T a = update.h[0];
  const T b = update.h[1];
  switch (update.kind) {
    case Update::copy: return apply([](T& x, T& y) { y = x; });
    case Update::swap: return apply([](T& x, T& y) { std::swap(x, y); });
    case Update::scale:
      if (xs.conjugated) return apply([=](T& x, T& y) { y = times(a, conjugate(x)); });
      return apply([=](T& x, T& y) { y = times(a, x); });
    case Update::scale_by_real: return apply([=](T& x, T& y) { y = std::real(a) * x; });
    case Update::axpy: return apply([=](T& x, T& y) { y += times(a, x); });
    case Update::axpby:
      if (a == T{0}) return apply([=](T&, T& y) { y = b == T{0} ? T{} : times(b, y); });
      if (b == T{0}) return apply([=](T& x, T& y) { y = times(a, x); });
      return apply([=](T& x, T& y) { y = times(a, x) + times(b, y); });
    case Update::rotate:
      return apply([h = update.h](T& x, T& y) {
        const T first = std::real(h[0]) * x + std::real(h[1]) * y;
        y = std::real(h[2]) * x + std::real(h[3]) * y;
        x = first;
      });
  }
}

template <class T>
Reduced compute(const host::Library& /*library*/, const Reduction<T>& reduction) {
  const Matrix<const T>& x = reduction.x;
  const Matrix<const T>& y = reduction.y;
  const auto product = [&](Index i, Index j) {
    return double{std::real(x.data[i])} * std::real(y.data[j]);
  };
  const auto both_parts = [&](Index i) {
    return is_complex<T> ? double{std::real(x.data[i])} + std::imag(x.data[i])
                         : std::real(x.data[i]);
  };
  switch (reduction.kind) {
    case Fold::dot: return {dot(x, y)};
    case Fold::norm: return {norm(x)};
    case Fold::abs_sum:
      return {add_up(x.rows, [&](Index i) { return magnitude(x.data[i * x.row_stride]); })};
    case Fold::wide_dot:
      if (x.row_stride == 1 && y.row_stride == 1) {
        return {add_up(x.rows, [&](Index i) { return product(i, i); })};
      }
      return {add_up(x.rows, [&](Index i) { return product(i * x.row_stride, i * y.row_stride); })};
    case Fold::sum:
      if (x.row_stride == 1) return {add_up(x.rows, both_parts)};
      return {add_up(x.rows, [&](Index i) { return both_parts(i * x.row_stride); })};
    case Fold::abs_argmax: return first_highest(x, [](T e) { return magnitude(e); });
    case Fold::abs_argmin: return first_highest(x, [](T e) { return -magnitude(e); });
    case Fold::argmax: return first_highest(x, [](T e) { return signed_rank(e); });
    case Fold::argmin: return first_highest(x, [](T e) { return -signed_rank(e); });
  }
  return {};
}

#define INSTANTIATE(T)                                                \
  template void compute(const host::Library&, const Elementwise<T>&); \
  template Reduced compute(const host::Library&, const Reduction<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::fallback
