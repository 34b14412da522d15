#include "resident/multiplier.h"

#include "core/stored.h"

namespace ferryblas::resident {

// A launch takes at least as long as one tile on each compute unit.
Index Multiplier::deepest() const {
  const Index units = packing_.device().description().compute_units;
  const Index within_limit = most_operations_ / (2 * units * 128 * 128);
  return round_down(std::clamp<Index>(within_limit, 1024, deepest_in_reals_), 256) / parts(type());
}

void Multiplier::count_operations(const Result& c, const Sum& sum) const {
  operations_ += 2 * parts(type()) * parts(type()) * stored_count(c) * sum.depth * sum.layers;
}

void Multiplier::multiply_in_pieces(const Operand& a, const Operand& b, const Result& c,
                                    const Sum& sum, const Scratch& scratch,
                                    const Launcher& launch) const {
  const TileKernel& tile = packing_.tile();
  const Index operations =
      2 * packing_.tiles(c.rows, c.cols) * tile.rows * tile.cols * sum.depth * parts(type());
  const bool fits =
      operations <= most_operations_ && scratch_bytes(c.rows, c.cols, 1) <= scratch.bytes;
  if (fits || sum.layers > 1 || std::max(c.rows, c.cols) <= grain())
    return multiply_piece(a, b, c, sum, scratch.buffer, launch);

  for (const Range half : halves(std::max(c.rows, c.cols), *this)) {
    if (c.rows < c.cols) {
      multiply_in_pieces(a, b.from(half.begin), c.col_block(half), sum, scratch, launch);
    } else {
      Sum lower = sum;
      if (lower.skew) *lower.skew += half.begin;
      multiply_in_pieces(a.from(half.begin), b, c.row_block(half), lower, scratch, launch);
    }
  }
}

// That depth keeps the kernel's indices within 32 bits.
FloatingMultiplier::FloatingMultiplier(const Packing& packing)
    : Multiplier(packing, Index{1} << 20), kernel_(packing.multiply_kernel()) {}

bool FloatingMultiplier::can_run() const {
  return packing().device().allows(kernel_, packing().tile().items);
}

std::string FloatingMultiplier::name() const {
  const TileKernel& tile = packing().tile();
  return tile.name + (", tiles of " + std::to_string(tile.rows)) + " x " +
         std::to_string(tile.cols);
}

Index FloatingMultiplier::grain() const {
  const TileKernel& tile = packing().tile();
  return std::max({tile.rows, tile.cols, tile.slice});
}

void FloatingMultiplier::multiply_piece(const Operand& a, const Operand& b, const Result& c,
                                        const Sum& sum, device::Memory /*scratch*/,
                                        const Launcher& launch) const {
  const device::Memory no_verdicts = nullptr;
  launch(device::Launch(kernel_, {packing().tiles(c.rows, c.cols), sum.layers},
                        {packing().tile().items, 1})
             .with(a.packed, b.packed, c, sum.in_reals(type()), no_verdicts));
}

}  // namespace ferryblas::resident
