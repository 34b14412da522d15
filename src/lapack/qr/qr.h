// The QR factorization, on device matrices.
#pragma once

#include "lapack/finite.h"
#include "lapack/range.h"

namespace ferryblas::lapack {

// Leaves R and Householder's reflectors in `a`, which is column-major. It waits for the device.
template <class T>
void geqrf(Job& job, const Resident<T>& a, const Resident<T>& tau);

// Scales an input so that its largest exponent is within `limit` of zero, and returns the shift. It
// declines one that is not finite.
template <class T>
int bring_within(Job& job, int limit, const Resident<T>& a) {
  const Real<T> size = largest(job, a);
  decline_unless_finite(size);
  const int shift = shift_within(limit, size);
  shift_exponents(job, shift, a);
  return shift;
}

}  // namespace ferryblas::lapack
