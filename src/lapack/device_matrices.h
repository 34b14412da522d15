// The names in which every family's algorithm is written.
#pragma once

#include "resident/blas.h"
#include "runtime/job.h"
#include "runtime/parts.h"

namespace ferryblas::lapack {

using runtime::DeviceMatrix;
using runtime::Job;
using runtime::Resident;

using runtime::adjoint;
using runtime::dense;
using runtime::diagonal_of;
using runtime::hermitian;
using runtime::lower;
using runtime::pieces;
using runtime::strictly_lower;
using runtime::unit_lower;
using runtime::upper;
using runtime::with_band;

using resident::add;
using resident::copy;
using resident::fill;
using resident::gemm;
using resident::largest;
using resident::one_norm;
using resident::scale;
using resident::trsm;

}  // namespace ferryblas::lapack
