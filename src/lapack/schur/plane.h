// The unitary transformations of two or three elements that a window is changed by, in double
// precision. Each is made to turn a vector into a multiple of the first unit vector. left() does
// the same to another column, and right() multiplies a row by the adjoint.
#pragma once

#include <array>
#include <cmath>

#include "core/scalar.h"

namespace ferryblas::lapack {

// A power of two that keeps the squares of elements, with this plain sum, from underflowing.
inline double rescue(double squares) { return squares < 0x1p-500 ? 0x1p700 : 1; }

template <class T>
struct Rotation {
  static constexpr Index length = 2;
  double cosine = 1;
  T sine = 0;

  static Rotation of(T f, T g) {
    if (g == T{0}) return {};
    const double factor = rescue(std::norm(f) + std::norm(g));
    f *= factor;
    g *= factor;
    const double first = std::sqrt(std::norm(f)), both = std::sqrt(std::norm(f) + std::norm(g));
    if (first < 0x1p-480) return {0, conjugate(g) / both};
    return {first / both, times(f / first, conjugate(g) / both)};
  }

  void left(T* x, Index step = 1) const {
    const T first = x[0], second = x[step];
    x[0] = cosine * first + times(sine, second);
    x[step] = cosine * second - times(conjugate(sine), first);
  }
  void right(T* x, Index step) const { Rotation{cosine, conjugate(sine)}.left(x, step); }
};

// With the signs of LAPACK's larfg.
template <Index count>
struct RealReflector {
  static constexpr Index length = count;
  std::array<double, count> v{};
  std::array<double, count> tau_v{};

  explicit RealReflector(std::array<double, count> x) {
    if (x[1] == 0 && x.back() == 0) return;
    const auto squares = [&] {
      return x[0] * x[0] + x[1] * x[1] + (count - 2) * x.back() * x.back();
    };
    const double factor = rescue(squares());
    for (double& element : x) element *= factor;
    const double beta = -std::copysign(std::sqrt(squares()), x[0]);
    tau_v[0] = (beta - x[0]) / beta;
    for (Index i = 1; i < count; ++i) {
      v[i] = x[i] / (x[0] - beta);
      tau_v[i] = tau_v[0] * v[i];
    }
  }

  void left(double* x, Index step = 1) const {
    double sum = x[0];
    for (Index i = 1; i < count; ++i) sum += v[i] * x[i * step];
    for (Index i = 0; i < count; ++i) x[i * step] -= sum * tau_v[i];
  }
  void right(double* x, Index step) const { left(x, step); }
};

}  // namespace ferryblas::lapack
