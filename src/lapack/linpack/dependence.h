// Which columns R's dqrdc2 moves to the end. It decides column by column, as it factors. We factor
// in blocks first, and decide on the triangle, whose columns have the same lengths and angles.
#pragma once

#include "lapack/permute.h"

namespace ferryblas::lapack {

// One of lapack/linpack/dqrdc2.cl.
template <class R>
device::GroupKernel dqrdc2_kernel(Job& job, std::string_view name) {
  return job.kernel<R>({"group", "dqrdc2"}, name, 128);
}

// The upper trapezoid of a QR factorization, on the host, with each column divided by its norm.
template <class R>
struct UnitColumns {
  UnitColumns(Job& job, const Resident<R>& factors);

  R operator()(Index i, Index j) const { return elements[i + j * rows]; }

  Index rows, cols;
  std::vector<R> elements;
};

// The accepted columns in their order, and then the dependent ones in theirs.
struct Selection {
  Permutation origins;
  Index accepted;
};

// `r` is of the columns in their first order. It waits for the device if any is dependent.
template <class R>
Selection select_columns(Job& job, const UnitColumns<R>& r, R tolerance);

// Whether R is sure to decide alike, whatever its rounding errors. `r` is of the columns in the
// selection's order, which had `length` rows.
template <class R>
bool is_beyond_doubt(const UnitColumns<R>& r, const Selection& selection, Index length,
                     R tolerance);

}  // namespace ferryblas::lapack
