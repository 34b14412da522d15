#include "stream/blocking.h"

namespace ferryblas::stream {
namespace {

constexpr Index longest_block = Index{1} << 16;  // keeps the kernels' indices within 32 bits
constexpr Index memory_of_a_side_channel = Index{8} << 20;  // at least

Index panel_width(const Tuning& tuning, const Multiplier& multiplier, Index extent, Index depth) {
  constexpr Index fewest_bytes = Index{1} << 20;  // or the commands cost more than the transfer
  const Index width =
      std::clamp(extent / tuning.panels, tuning.narrowest_panel, tuning.widest_panel);
  return round_up(std::max(width, fewest_bytes / (depth * size_of(multiplier.type()))),
                  multiplier.grain());
}

// With memory to spare. Only a deep product is cut, so that its multiplies start early. One that is
// large every way is bound by them, and a shallow first slab keeps the device busy sooner.
Blocking ideal_blocking(const Tuning& tuning, const Multiplier& multiplier,
                        const ProductShape& whole, Index terms, bool is_dense) {
  const Index rows = std::min(whole.rows, longest_block);
  const Index cols = std::min(whole.cols, longest_block);
  const Index k = whole.depth;
  const bool starts_shallow = is_dense && std::min({rows, cols, k}) > 8 * tuning.widest_panel;
  const Index deepest = std::min(std::clamp(2 * std::max(rows, cols), deepest_uncut, longest_block),
                                 multiplier.deepest() / terms);
  const Index depth = ceil_div(4 * k, 4 * ceil_div(k, deepest) + (starts_shallow ? 1 : 0));
  return {rows, cols, depth, panel_width(tuning, multiplier, std::max(rows, cols), depth),
          starts_shallow};
}

std::vector<Index> buffer_sizes_for(const Blocking& blocking, const Multiplier& multiplier,
                                    const ProductShape& whole, Index terms) {
  const Index rows = blocking.rows, cols = blocking.cols, size = size_of(multiplier.type());
  const bool many_blocks = rows < whole.rows || cols < whole.cols;
  const bool many_slabs = many_blocks || blocking.depth < whole.depth;
  const Sum sum{terms * blocking.depth};
  std::vector<Index> sizes;
  for (const Index operand : {multiplier.packing().packed_bytes(Side::left, rows, sum.depth),
                              multiplier.packing().packed_bytes(Side::right, cols, sum.depth),
                              multiplier.prepared_bytes(Side::left, rows, sum),
                              multiplier.prepared_bytes(Side::right, cols, sum)}) {
    sizes.insert(sizes.end(), {operand, many_slabs ? operand : 0});
  }
  const Index image = blocking.is_in_place ? 0 : size;  // of an element of the caller's
  sizes.insert(sizes.end(), {rows * cols * image, many_blocks ? rows * cols * image : 0});
  const Index panel = std::min(blocking.panel, std::max(rows, cols));
  sizes.resize(Blocking::landings,
               multiplier.scratch_bytes(std::min(rows, panel), std::min(cols, 8 * panel), 1));
  sizes.resize(Blocking::landings + most_landings, panel * blocking.depth * image);
  return sizes;
}

// The sides of a block decide how often a and b cross the link, so the depth gives way first,
// unless it is to be kept.
bool shrink(Blocking& blocking, const Multiplier& multiplier, bool keeps_depth) {
  const Index grain = multiplier.grain();
  Index& longer = blocking.rows > blocking.cols ? blocking.rows : blocking.cols;
  const bool is_shallow = blocking.depth <= std::max(longer / 4, multiplier.efficient_depth());
  if (longer > grain && (is_shallow || keeps_depth)) {
    longer = round_up(ceil_div(longer, 2), grain);
  } else if (blocking.depth > 1) {
    blocking.depth = ceil_div(blocking.depth, 2);
    blocking.has_lost_depth = true;
  } else {
    return false;
  }
  const Index quarter = ceil_div(std::max(blocking.rows, blocking.cols), 4);
  blocking.panel = std::min(blocking.panel, round_up(quarter, grain));
  return true;
}

}  // namespace

bool Blocking::suits_in_place(Job& job, Index bytes) {
  return bytes <= std::min(job.tuning().in_place_kib * 1024, job.scheduler().commons().bytes());
}

Blocking Blocking::of(Job& job, const Multiplier& multiplier, const ProductShape& whole,
                      Index terms, bool is_dense, bool may_be_in_place) {
  const Index m = whole.rows, n = whole.cols, k = whole.depth;
  const auto fits = [&](Blocking& blocking) {
    blocking.buffer_sizes = buffer_sizes_for(blocking, multiplier, whole, terms);
    return job.pool().fits(blocking.buffer_sizes);
  };
  Blocking blocking = ideal_blocking(job.tuning(), multiplier, whole, terms, is_dense);
  may_be_in_place &= blocking.rows == m && blocking.cols == n && blocking.depth == k;
  if (job.is_in_company() || may_be_in_place) {
    Blocking in_one_panel = blocking;
    in_one_panel.is_in_place = may_be_in_place;
    in_one_panel.panel = round_up(std::max(blocking.rows, blocking.cols), multiplier.grain());
    if (fits(in_one_panel)) return in_one_panel;
  }
  // The depth decides the bits, which must not depend on the channel that a call happens to get.
  const bool keeps_depth =
      (m * k + k * n + m * n) * size_of(multiplier.type()) <= largest_side_call &&
      job.pool().budget() >= memory_of_a_side_channel;
  while (!fits(blocking) && shrink(blocking, multiplier, keeps_depth)) {
  }
  return blocking;
}

}  // namespace ferryblas::stream
