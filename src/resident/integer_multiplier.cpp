#include "resident/integer_multiplier.h"

#include <bit>
#include <cmath>

namespace ferryblas::resident {
namespace {

constexpr Index planes = tuning::integer_planes;

// As kernels/residues.cl has them.
constexpr Index piece_bytes = 16;
constexpr Index scale_bytes = 32;
constexpr Index header_bytes = 1024;
constexpr Index deepest_sum = Index{1} << 15;
constexpr Index items_for_dots = 256;  // in a tile

using Tally = std::uint64_t;

device::GroupKernel planes_kernel(const Packing& packing, const tuning::IntegerKernel& kernel) {
  const device::Files files = {"double_bits",       "soft_double", "packed",
                               packing.tile().file, "residues",    kernel.file};
  std::string defines = packing.defines(false) + ' ' + kernel.defines;
  device::Device& device = packing.device();
  if (kernel.tiles_across == 0)
    return device.kernel(files, packing.program_type(), "multiply_planes", items_for_dots, defines);
  defines += " -DACROSS=" + std::to_string(kernel.tiles_across);
  const Index items = 128 * kernel.tiles_across;
  return {device.program(files, packing.program_type(), items, defines).kernel("multiply_planes"),
          items};
}

// Calls build(files, type, defines) for the program of the other steps.
auto with_program_of_steps(const Packing& packing, auto build) {
  return build(device::Files{"double_bits", "soft_double", "packed", packing.tile().file,
                             "residues", "split", "combine", "recompute"},
               packing.program_type(), packing.defines(true) + " -DRECOMPUTING");
}

// The error that the guard allows, relative to |A||B|. Two more roundings fit within the bound that
// we promise. The 1% is for the guard's own arithmetic, which is in single precision.
float tolerance(Index depth) { return 0.99F * std::sqrt(static_cast<float>(depth)) * 0x1p-53F; }

}  // namespace

IntegerMultiplier::IntegerMultiplier(const Packing& packing, const tuning::IntegerKernel& kernel)
    : Multiplier(packing, deepest_sum),
      name_(kernel.name),
      tiles_across_(kernel.tiles_across),
      multiply_planes_(planes_kernel(packing, kernel)),
      split_(step_kernel("split")),
      combine_(step_kernel("combine")),
      recompute_(step_kernel("recompute")),
      queue_(packing.device()),
      tally_(queue_.allocate(sizeof(Tally))) {
  static constexpr Tally none = 0;
  queue_.write({tally_.get(), {0, sizeof none}}, &none).wait();
  if (packing.has_soft_doubles()) return;
  with_program_of_steps(packing, [&](device::Files files, Type type, const std::string& defines) {
    recompute_tiles_ =
        &packing.device().program(files, type, recompute_.group, defines).kernel("multiply");
  });
}

device::GroupKernel IntegerMultiplier::step_kernel(std::string_view name) const {
  return with_program_of_steps(packing(),
                               [&](device::Files files, Type type, const std::string& defines) {
                                 return packing().device().kernel(files, type, name, 256, defines);
                               });
}

Index IntegerMultiplier::tiles(Index rows, Index cols) const {
  return ceil_div(rows * parts(type()), side) * ceil_div(cols, side);
}

Index IntegerMultiplier::prepared_bytes(Side operand, Index rows, const Sum& sum) const {
  const Index real_rows = operand == Side::left ? rows * parts(type()) : rows;
  const Index row_bytes = scale_bytes + planes * round_up(sum.depth * parts(type()), 64);
  return round_up(real_rows, side) * sum.layers * row_bytes;
}

Index IntegerMultiplier::scratch_bytes(Index rows, Index cols, Index layers) const {
  return tiles(rows, cols) * layers * (header_bytes + planes * side * side);
}

void IntegerMultiplier::prepare(const Operand& operand, Index rows, const Sum& sum,
                                const Launcher& launch) const {
  // A work-group takes at least 8 rows, so that it reads and writes whole lines of the cache.
  const std::size_t pieces = ceil_div(sum.depth * parts(type()), piece_bytes);
  const Index team = std::min<Index>(std::bit_ceil(pieces), ceil_div(split_.group, 8));
  const Packed& packed = operand.packed;
  const Index real_rows = packed.real_rows(rows);
  launch(split_.on({ceil_div(real_rows, split_.group / team), sum.layers})
             .with(packed, std::int32_t{packed.side == Side::left},
                   static_cast<std::int32_t>(real_rows), sum.in_reals(type()),
                   static_cast<std::int32_t>(team), operand.prepared,
                   static_cast<std::int32_t>(operand.first_row)));
}

// On the matrix units, a shallow sum is over before the ring has filled. So a group takes several
// planes, if that leaves enough groups to even out.
Index IntegerMultiplier::groups_for_planes(const Result& c, const Sum& sum) const {
  if (tiles_across_ == 0)
    return planes * tiles(c.rows, c.cols) * items_for_dots / multiply_planes_.group;
  const Index in_a_plane = tiles(c.rows, ceil_div(c.cols, tiles_across_));
  if (sum.skew) return in_a_plane * planes;
  const Index enough = 16 * packing().device().description().compute_units;
  return in_a_plane * std::min(planes, ceil_div(enough, in_a_plane * sum.layers));
}

void IntegerMultiplier::multiply_piece(const Operand& a, const Operand& b, const Result& c,
                                       const Sum& sum, device::Memory scratch,
                                       const Launcher& launch) const {
  const auto with_operands = [&](device::Launch step) {
    return std::move(step).with(a.prepared, static_cast<std::int32_t>(a.first_row), b.prepared,
                                static_cast<std::int32_t>(b.first_row));
  };
  const auto terms = sum.in_reals(type());
  const Index count = tiles(c.rows, c.cols);
  launch(with_operands(multiply_planes_.on({groups_for_planes(c, sum), sum.layers}))
             .with(c, terms, scratch));
  launch(with_operands(combine_.on({count * side * side / 4 / combine_.group, sum.layers}))
             .with(c, terms, tolerance(sum.depth), scratch));
  launch(
      recompute_.on({count, sum.layers}).with(a.packed, b.packed, c, terms, scratch, tally_.get()));
  if (recompute_tiles_ == nullptr) return;
  launch(device::Launch(*recompute_tiles_, {packing().tiles(c.rows, c.cols), sum.layers},
                        {packing().tile().items, 1})
             .with(a.packed, b.packed, c, terms, scratch));
}

Index IntegerMultiplier::operations_repeated() const {
  Tally terms = 0;
  queue_.read({tally_.get(), {0, sizeof terms}}, &terms).wait();
  return 2 * static_cast<Index>(terms);
}

}  // namespace ferryblas::resident
