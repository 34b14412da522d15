// The eigenvectors of a general matrix, on the device. As in LAPACK, a real matrix has the real and
// the imaginary part of a pair's first vector in two columns. Both of these wait for the device.
#pragma once

#include "lapack/schur/balance.h"

namespace ferryblas::lapack {

enum class Hand : unsigned char { left, right };

// Those of a Schur form itself, of any length.
template <class T>
DeviceMatrix<T> trevc(Job& job, const Resident<T>& form, Hand hand);

// Those of the matrix whose balanced form is z t z^H. Each has length 1, and a real largest
// element.
template <class T>
DeviceMatrix<T> eigenvectors(Job& job, const Resident<T>& t, const Resident<T>& z,
                             const Balance<T>& balance, Hand hand);

}  // namespace ferryblas::lapack
