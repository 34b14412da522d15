// Householder QR, and products with its Q.
//
// Q is H(0) H(1) ... H(k - 1), where H(j) = I - tau(j) v v^H. As in LAPACK, the vectors v are the k
// columns of a matrix, of which only what lies below the diagonal is read: the rest is 1 and 0.
#pragma once

#include "runtime/job.h"

namespace ferryblas::lapack {

// Leaves R and the reflectors in `a`, which is column-major.
template <class T>
void geqrf(runtime::Job& job, const runtime::Resident<T>& a, const runtime::Resident<T>& tau);

// c = Q c
template <class T>
void apply_q(runtime::Job& job, const runtime::Resident<T>& v, const runtime::Resident<T>& tau,
             const runtime::Resident<T>& c);

// c = Q^H c
template <class T>
void apply_q_adjoint(runtime::Job& job, const runtime::Resident<T>& v,
                     const runtime::Resident<T>& tau, const runtime::Resident<T>& c);

// Sets q to the first columns of Q, at least k of them. It does not overlap v.
template <class T>
void form_q(runtime::Job& job, const runtime::Resident<T>& v, const runtime::Resident<T>& tau,
            const runtime::Resident<T>& q);

}  // namespace ferryblas::lapack
