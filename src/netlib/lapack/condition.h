// What the routines that estimate a condition number share.
#pragma once

#include <cmath>

#include "netlib/lapack/call.h"

namespace ferryblas::netlib {

enum class Norm : char { one = 'O', also_one = '1', infinity = 'I' };

constexpr bool valid(Norm f) {
  return f == Norm::one || f == Norm::also_one || f == Norm::infinity;
}

constexpr lapack::Norm for_driver(Norm f) {
  return f == Norm::infinity ? lapack::Norm::infinity : lapack::Norm::one;
}

// The quick returns of a routine that is given the norm.
template <class R>
bool is_obvious(Index n, R anorm, R* rcond) {
  if (n > 0 && anorm != 0) return false;
  *rcond = n == 0 ? 1 : 0;
  return true;
}

}  // namespace ferryblas::netlib
