// The QR factorization, on device matrices.
#pragma once

#include "runtime/job.h"

namespace ferryblas::lapack {

// Leaves R and Householder's reflectors in `a`, which is column-major. It waits for the device.
template <class T>
void geqrf(runtime::Job& job, const runtime::Resident<T>& a, const runtime::Resident<T>& tau);

}  // namespace ferryblas::lapack
