// The routines that work on a few numbers, and so are never routed.
#pragma once

#include <cmath>

#include "fallback/rotations.h"
#include "netlib/call.h"

namespace ferryblas::netlib {

template <class T>
Real<T> cabs1(Call& call, T z) {
  call.is_routed = true;  // keeps it out of the log: the reference BLAS calls it for each element
  return std::abs(z.real()) + std::abs(z.imag());
}

template <class T>
void rotg(Call& call, T* a, T* b, Real<T>* c, T* s) {
  if (call.may_settle()) fallback::rotg(a, b, c, s);
}

template <class T>
void rotmg(Call& call, T* d1, T* d2, T* x1, T y1, T* param) {
  if (call.may_settle()) fallback::rotmg(d1, d2, x1, y1, param);
}

}  // namespace ferryblas::netlib
