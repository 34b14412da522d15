// How the level-3 pipeline cuts a product so that it fits the device.
#pragma once

#include "core/operation.h"
#include "resident/multiplier.h"

namespace ferryblas::stream {

// Up to this depth, k is cut only for want of memory.
inline constexpr Index deepest_uncut = 4096;

struct Blocking {
  // The buffers. Operands alternate between two from slab to slab, and results from block to block,
  // so that the next can be filled while the last is in use. Each compute lane has its scratch.
  enum Buffer : unsigned char {
    lefts = 0,
    rights = 2,
    prepared_lefts = 4,
    prepared_rights = 6,
    results = 8,
    scratches = 10,
    landings = scratches + runtime::compute_lanes,
  };

  Index rows;  // of a block of c
  Index cols;
  Index depth;  // of a slab
  Index panel;
  bool starts_shallow;          // the very first slab has a quarter of the depth
  bool has_lost_depth = false;  // for want of memory
  std::vector<Index> buffer_sizes = {};

  template <class T>
  static Blocking of(runtime::Job& job, const resident::Multiplier& multiplier,
                     const Product<T>& p) {
    return of(job, multiplier, p.c.rows, p.c.cols, p.a.cols, p.has_second_term() ? 2 : 1,
              p.a.is_dense());
  }

 private:
  static Blocking of(runtime::Job& job, const resident::Multiplier& multiplier, Index m, Index n,
                     Index k, Index terms, bool is_dense);
};

}  // namespace ferryblas::stream
