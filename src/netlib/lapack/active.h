// The ilo and ihi of the routines for general eigenproblems.
#pragma once

#include "netlib/lapack/call.h"

namespace ferryblas::netlib {

// Checks them, and returns the rows and columns that they enclose.
inline Range require_active(LapackCall& call, In<Index> n, In<Index> ilo, In<Index> ihi) {
  call.require(n, n >= 0);
  call.require(ilo, ilo >= 1 && ilo <= std::max<Index>(n, 1));
  call.require(ihi, ihi >= std::min(ilo, n) && ihi <= n);
  return {ilo - 1, ihi};
}

}  // namespace ferryblas::netlib
