#include "resident/multiplier.h"

namespace ferryblas::resident {
namespace {

std::string defines_for(const KernelShape& shape) {
  std::string defines;
  const auto define = [&](const char* name, Index value) {
    defines += std::string(" -D") + name + "=" + std::to_string(value);
  };
  define("TILE_M", shape.tile_m());
  define("TILE_N", shape.tile_n());
  define("STEP", shape.slice());
  define("SWATH", shape.swath);
  if (shape.tensor != 0) {
    define("TENSOR", shape.tensor);
    define("WIDE", 1);  // floats are widened as they are packed, so one kernel serves every type
  } else {
    define("WIDTH", shape.width);
    define("VECTORS", shape.vectors);
    define("COLUMNS", shape.columns);
    define("GROUP_M", shape.group_m);
    define("GROUP_N", shape.group_n);
    define("STAGED", shape.staged);
  }
  return defines;
}

const char* layout_file(const KernelShape& shape) {
  return shape.tensor != 0 ? "multiply_tensor" : "multiply_portable";
}

}  // namespace

Multiplier::Multiplier(device::Device& device, Type type, const KernelShape& shape)
    : device_(device),
      type_(type),
      shape_(shape),
      defines_(defines_for(shape)),
      pack_(device.kernel({"packed", layout_file(shape), "pack"}, type, "pack", narrow_group,
                          defines_)),
      pad_(device.kernel({"packed", layout_file(shape), "pack"}, type, "pad", pack_.group,
                         defines_)),
      multiply_(device.program({"packed", layout_file(shape), "pack"}, type, pack_.group, defines_)
                    .kernel("multiply")) {}

Index Multiplier::packed_bytes(Side side, Index rows, Index depth) const {
  const Index real_size = shape_.tensor != 0 || is_double(type_) ? 8 : 4;
  const Index real_rows = side == Side::left ? round_up(rows * parts(type_), shape_.tile_m())
                                             : round_up(rows, shape_.tile_n());
  return real_rows * packed(nullptr, side, depth).corner.depth * real_size;
}

Packed Multiplier::packed(device::Memory buffer, Side side, Index depth) const {
  return {buffer, side, parts(type_), {in_whole_slices(depth) * parts(type_), 0, 0}};
}

std::optional<device::Launch> Multiplier::pad(const Packed& end, Index rows) const {
  if (end.corner.k == end.corner.depth) return std::nullopt;
  const bool is_left = end.side == Side::left;
  const Index real_rows = is_left ? rows * end.parts : rows;
  return pad_.on({ceil_div(real_rows, pad_.group), 1})
      .with(end, std::int32_t{is_left}, static_cast<std::int32_t>(real_rows));
}

std::array<std::int32_t, 3> Multiplier::in_reals(const Sum& sum) const {
  constexpr Index no_skew = -(1 << 28);
  return {static_cast<std::int32_t>(sum.depth * parts(type_)),
          static_cast<std::int32_t>(sum.skew.value_or(no_skew) * parts(type_)), sum.accumulates};
}

// Programs of their own, which a process that only multiplies never has to build.
device::GroupKernel Multiplier::edge_kernel() const {
  return device_.kernel({"packed", layout_file(shape_), "triangle"}, type_, "multiply_edge",
                        narrow_group, defines_ + " -DLAYOUT_ONLY");
}

device::GroupKernel Multiplier::solve_kernel() const {
  return device_.kernel({"packed", layout_file(shape_), "solve"}, type_, "solve", 256,
                        defines_ + " -DLAYOUT_ONLY");
}

device::GroupKernel Multiplier::layers_kernel() const {
  return device_.kernel({"packed", layout_file(shape_), "pack_layers"}, type_, "pack_layers", 256,
                        defines_ + " -DLAYOUT_ONLY");
}

}  // namespace ferryblas::resident
