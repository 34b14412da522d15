// Which elements of an array a routine may touch, and where they lie.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "harness/case.h"

namespace conformance {

enum class Storage : char { full, band, packed, vector };

struct Shape {
  Index rows = 0, cols = 0;
  Index below = rows, above = cols;  // how many diagonals are stored on each side of the main one
  Storage storage = Storage::full;
  bool unit = false;       // the main diagonal is not stored
  bool hermitian = false;  // nor are its imaginary parts
  Index stride = least;    // the leading dimension, or the increment

  // Row-major storage is column-major storage of the transpose.
  Shape transposed() const { return {cols, rows, above, below, storage, unit, hermitian, stride}; }

  Index least_stride() const {
    return storage == Storage::band ? below + above + 1 : std::max<Index>(rows, 1);
  }

  // Calls visit(offset, row, column) for each stored element, in the order of memory.
  template <class Visit>
  void for_each(Visit visit) const {
    if (storage == Storage::vector) {
      const Index count = stride == 0 ? std::min<Index>(rows, 1) : rows;
      for (Index i = 0; i < count; ++i) visit(i * std::abs(stride), i, Index{0});
      return;
    }
    Index packed = 0;
    for (Index j = 0; j < cols; ++j) {
      const Index top = j * stride + (storage == Storage::band ? above - j : 0);
      for (Index i = std::max<Index>(j - above, 0); i < std::min(rows, j + below + 1); ++i) {
        const Index offset = storage == Storage::packed ? packed++ : top + i;
        if (!unit || i != j) visit(offset, i, j);
      }
    }
  }
};

}  // namespace conformance
