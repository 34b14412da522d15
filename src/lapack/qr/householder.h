// Products with the Q of Householder's reflectors.
//
// Q is H(0) H(1) ... H(k - 1), where H(j) = I - tau(j) v v^H. As in LAPACK, the vectors v are the k
// columns of a matrix, of which only what lies below the diagonal is read: the rest is 1 and 0.
#pragma once

#include "lapack/device_matrices.h"

namespace ferryblas::lapack {

// How many reflectors are applied at once to so many columns. A GPU's products reach their full
// speed only with wide blocks, but a block's triangular factor should cost less than applying it.
Index block_width(Job& job, Type type, Index columns);

// One of lapack/qr/householder.cl.
template <class T>
device::GroupKernel householder_kernel(Job& job, std::string_view name);

// v^H v, almost exactly, for a dense v with no column longer than sqrt(2). Reflectors are only as
// orthogonal as this is right, and a plain product's errors add up where many terms are alike.
template <class T>
DeviceMatrix<T> accurate_gram(Job& job, const Resident<T>& v);

// c = Q c
template <class T>
void apply_q(Job& job, const Resident<T>& v, const Resident<T>& tau, const Resident<T>& c);

// c = Q^H c
template <class T>
void apply_q_adjoint(Job& job, const Resident<T>& v, const Resident<T>& tau, const Resident<T>& c);

// Sets q to the first columns of Q, at least k of them. It does not overlap v.
template <class T>
void form_q(Job& job, const Resident<T>& v, const Resident<T>& tau, const Resident<T>& q);

}  // namespace ferryblas::lapack
