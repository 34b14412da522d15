// What the reductions from both sides share. Each step has a reflector and its product with the
// matrix, which lie side by side.
#pragma once

#include "lapack/device_matrices.h"

namespace ferryblas::lapack {

template <class T>
Resident<T> every_other_row(const Resident<T>& a, Index first) {
  Resident<T> rows = a.row_block({first, first + (a.rows - first + 1) / 2});
  rows.row_stride *= 2;
  return rows;
}

// c = c - a b, where reflectors and products alternate along k. The two may differ in size by more
// than a product from integers can span, so that takes one kind at a time.
template <class T>
void take_off_pairs(Job& job, const Resident<T>& a, const Resident<T>& b, const Resident<T>& c) {
  const resident::Multipliers& ways = resident::multipliers_for(job, type_of<T>);
  if (&ways.best_for({c.rows, c.cols, a.cols}) == ways.floating.get())
    return gemm(job, -1, a, b, 1, c);
  for (const Index kind : {0, 1}) {
    gemm(job, -1, every_other_row(a.transposed(), kind).transposed(), every_other_row(b, kind), 1,
         c);
  }
}

}  // namespace ferryblas::lapack
