// How the level-3 pipeline cuts a product so that it fits the device.
#pragma once

#include "core/operation.h"
#include "stream/packer.h"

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
  bool is_in_place = false;     // one piece, which kernels read and write in pinned memory
  std::vector<Index> buffer_sizes = {};

  template <class T>
  static Blocking of(runtime::Job& job, const resident::Multiplier& multiplier,
                     const Product<T>& p) {
    const Index terms = p.has_second_term() ? 2 : 1;
    const Index room = room_in_place(p.c) + terms * (room_in_place(p.a) + room_in_place(p.b));
    const bool lands_once = p.a.is_dense() || (p.a.is_mirrored() && p.a.rows == p.a.cols);
    return of(job, multiplier, {p.c.rows, p.c.cols, p.a.cols}, terms, p.a.is_dense(),
              lands_once && suits_in_place(job, room * Index{sizeof(T)}));
  }

 private:
  static bool suits_in_place(runtime::Job& job, Index bytes);
  static Blocking of(runtime::Job& job, const resident::Multiplier& multiplier,
                     const ProductShape& whole, Index terms, bool is_dense, bool may_be_in_place);
};

}  // namespace ferryblas::stream
