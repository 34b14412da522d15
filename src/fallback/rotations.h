// Generating plane rotations, with the arguments of the BLAS's rotg and rotmg.
#pragma once

#include <cmath>
#include <tuple>

#include "fallback/compute.h"

namespace ferryblas::fallback {

template <class T>
void rotg(T* a, T* b, Real<T>* c, T* s) {
  using Number = std::conditional_t<is_complex<T>, std::complex<Wide>, Wide>;
  const auto squared = [](Number z) { return std::real(times(z, conjugate(z))); };
  const Number f = *a;
  const Number g = *b;
  if (g == Number{0}) {
    *c = 1;
    *s = 0;
    if constexpr (!is_complex<T>) *b = 0;
    return;
  }
  const Wide length = std::sqrt(squared(f) + squared(g));
  if constexpr (is_complex<T>) {
    const Wide size = std::sqrt(squared(f));
    const Number phase = size == 0 ? Number{1} : f / size;
    *c = static_cast<Real<T>>(size / length);
    *s = static_cast<T>(times(phase, conjugate(g)) / length);
    *a = static_cast<T>(phase * length);
  } else {
    const bool a_is_larger = std::abs(f) > std::abs(g);
    const Wide r = std::copysign(length, a_is_larger ? f : g);
    *c = f == 0 ? 0 : static_cast<T>(f / r);
    *s = f == 0 ? 1 : static_cast<T>(g / r);
    *a = static_cast<T>(r);
    const T inverse_c = a_is_larger || *c == 0 ? 1 : 1 / *c;
    *b = a_is_larger ? *s : inverse_c;  // the one number from which c and s can be rebuilt
  }
}

// A modified rotation is stored as a form, then h11, h21, h12 and h22. Forms 0 and 1 imply two of
// the four entries; -1 is a full matrix and -2 the identity.
template <class T>
void rotmg(T* d1, T* d2, T* x1, T y1, T* param) {
  const T p1 = *d1 * *x1;
  const T p2 = *d2 * y1;
  if (!(*d1 < 0) && p2 == 0) {
    param[0] = -2;
    return;
  }
  const bool x_is_larger = std::abs(p1 * *x1) > std::abs(p2 * y1);
  using Row = std::array<T, 2>;
  Row top = x_is_larger ? Row{1, p2 / p1} : Row{p2 == 0 ? 0 : p1 / p2, 1};
  Row bottom = x_is_larger ? Row{-y1 / *x1, 1} : Row{-1, p2 == 0 ? 0 : *x1 / y1};
  const T determinant = top[0] * bottom[1] - top[1] * bottom[0];
  if (*d1 < 0 || (x_is_larger ? !(determinant > 0) : p2 * y1 < 0)) {
    param[0] = -1;
    param[1] = param[2] = param[3] = param[4] = *d1 = *d2 = *x1 = 0;
    return;
  }
  if (!x_is_larger) std::swap(*d1, *d2);
  *d1 /= determinant;
  *d2 /= determinant;
  *x1 = (x_is_larger ? *x1 : y1) * determinant;
  int form = x_is_larger ? 0 : 1;

  // Brings a weight between 2^-24 and 2^24, and returns what its row must be multiplied by.
  const auto rescale = [&](T& weight, Row& row) {
    constexpr T step = 4096;
    T total = 1;
    while (weight != 0 && std::isfinite(weight)) {
      const bool too_small = std::abs(weight) <= 1 / (step * step);
      if (!too_small && std::abs(weight) < step * step) break;
      const T factor = too_small ? 1 / step : step;
      weight /= factor * factor;
      total *= factor;
      form = -1;
    }
    row = {row[0] * total, row[1] * total};
    return total;
  };
  *x1 *= rescale(*d1, top);
  rescale(*d2, bottom);

  param[0] = static_cast<T>(form);
  if (form != 0) std::tie(param[1], param[4]) = std::pair{top[0], bottom[1]};
  if (form != 1) std::tie(param[2], param[3]) = std::pair{bottom[0], top[1]};
}

}  // namespace ferryblas::fallback
