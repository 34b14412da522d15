#include "resident/packing.h"

namespace ferryblas::resident {
namespace {

std::string defines_of(std::initializer_list<std::pair<const char*, Index>> values) {
  std::string defines;
  for (const auto& [name, value] : values) {
    defines += std::string(" -D") + name + "=" + std::to_string(value);
  }
  return defines;
}

// Floats are widened as they are packed, so one kernel serves every type.
TileKernel tensor_kernel(const KernelShape& shape) {
  const std::string defines = defines_of({{"TENSOR", shape.tensor}, {"WIDE", 1}});
  return {"tensor cores", "multiply_tensor", defines, 128, 128, 16, 256, 8};
}

TileKernel portable_kernel(const KernelShape& shape, Type type) {
  const std::string defines = defines_of({{"WIDTH", shape.width},
                                          {"VECTORS", shape.vectors},
                                          {"COLUMNS", shape.columns},
                                          {"GROUP_M", shape.group_m},
                                          {"GROUP_N", shape.group_n},
                                          {"STAGED", shape.staged}});
  return {"portable",     "multiply_portable", defines,       shape.tile_m(),
          shape.tile_n(), shape.step,          shape.items(), size_of(type) / parts(type)};
}

}  // namespace

std::array<std::int32_t, 3> Sum::in_reals(Type type) const {
  constexpr Index no_skew = -(1 << 28);
  return {static_cast<std::int32_t>(depth * parts(type)),
          static_cast<std::int32_t>(skew.value_or(no_skew) * parts(type)), accumulates};
}

TileKernel tile_kernel(const KernelShape& shape, Type type) {
  TileKernel tile = shape.tensor != 0 ? tensor_kernel(shape) : portable_kernel(shape, type);
  tile.defines += defines_of(
      {{"TILE_M", tile.rows}, {"TILE_N", tile.cols}, {"STEP", tile.slice}, {"SWATH", shape.swath}});
  return tile;
}

Packing::Packing(device::Device& device, Type type, const KernelShape& shape)
    : device_(device),
      type_(type),
      tile_(tile_kernel(shape, type)),
      pack_(kernel("pack", "pack", narrow_group)) {}

Type Packing::program_type() const {
  if (!has_soft_doubles()) return type_;
  return type_ == Type::d ? Type::s : Type::c;
}

std::string Packing::defines(bool with_multiply_kernel) const {
  if (has_soft_doubles()) return tile_.defines + " -DLAYOUT_ONLY -DSOFT_DOUBLE=1";
  return with_multiply_kernel ? tile_.defines : tile_.defines + " -DLAYOUT_ONLY";
}

device::GroupKernel Packing::kernel(std::string_view file, std::string_view name,
                                    Index group) const {
  return device_.kernel({"double_bits", "soft_double", "packed", tile_.file, file}, program_type(),
                        name, group, defines(file == "pack"));
}

device::Kernel& Packing::multiply_kernel() const {
  return device_
      .program({"double_bits", "soft_double", "packed", tile_.file, "pack"}, type_, pack_.group,
               defines(true))
      .kernel("multiply");
}

Index Packing::packed_bytes(Side side, Index rows, Index depth) const {
  const Packed operand = packed(nullptr, side, depth);
  const Index tile = side == Side::left ? tile_.rows : tile_.cols;
  return round_up(operand.real_rows(rows), tile) * operand.corner.depth * tile_.real_bytes;
}

Packed Packing::packed(device::Memory buffer, Side side, Index depth) const {
  return {buffer, side, parts(type_), {in_whole_slices(depth) * parts(type_), 0, 0}};
}

}  // namespace ferryblas::resident
