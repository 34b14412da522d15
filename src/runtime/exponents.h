// Searching the caller's arrays for values near the ends of the exponent range.
#pragma once

#include <limits>

#include "core/matrix.h"
#include "device/catalog.h"

namespace ferryblas::runtime {

// The binary exponents of some values, apart from zeros, infinities and NaNs.
struct Exponents {
  int least = 1 << 20;
  int most = -(1 << 20);

  // Whether they are all of normal numbers, with room for a factor near one, after this shift.
  template <class T>
  bool fit(int shift) const {
    using Limits = std::numeric_limits<Real<T>>;
    return least + shift >= Limits::min_exponent && most + shift < Limits::max_exponent - 2;
  }
};

// Of the parts of all that the view holds.
template <class T>
Exponents exponents_of(Matrix<const T> view);

// Throws Unavailable if the device would take one of the values for zero.
template <class T>
void refuse_subnormals(const device::Description& device,
                       std::initializer_list<Matrix<const T>> inputs,
                       std::initializer_list<T> factors = {});

}  // namespace ferryblas::runtime
