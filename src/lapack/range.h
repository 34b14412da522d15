// Moving a matrix away from the ends of the range. Factors are powers of two, which round nothing.
#pragma once

#include <cmath>

#include "lapack/device_matrices.h"

namespace ferryblas::lapack {

// a = 2^exponent a, even if that factor is itself out of range.
template <class T>
void shift_exponents(Job& job, int exponent, const Resident<T>& a) {
  constexpr int most = std::numeric_limits<Real<T>>::max_exponent - 2;
  while (exponent != 0) {
    const int step = std::clamp(exponent, -most, most);
    scale(job, std::ldexp(Real<T>{1}, step), a);
    exponent -= step;
  }
}

// The least shift that leaves the exponent of x within `limit` of zero. None helps 0, NaN or Inf.
template <class R>
int shift_within(int limit, R x) {
  if (x == 0 || !std::isfinite(x)) return 0;
  return std::clamp(std::ilogb(x), -limit, limit) - std::ilogb(x);
}

// Within this limit, sums do not overflow and rounding errors do not underflow.
template <class T>
inline constexpr int safe_exponent =
    -std::numeric_limits<Real<T>>::min_exponent - std::numeric_limits<Real<T>>::digits;

}  // namespace ferryblas::lapack
