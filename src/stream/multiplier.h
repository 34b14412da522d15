// The level-3 kernels for one type, behind one interface whichever multiply kernel they surround.
#pragma once

#include "device/device.h"
#include "stream/resident.h"
#include "stream/tuning.h"

namespace ferryblas::stream {

enum class Side : unsigned char { left, right };

// A packed operand (kernels/packed.cl), from one of its elements on. Both sides have k along their
// rows, so a right operand is packed from its transpose.
struct Packed {
  cl_mem buffer;
  Side side;
  Index parts;
  struct Corner {
    cl_long depth, row, k;
  } corner;

  Packed from(Index row, Index k) const {
    Packed rest = *this;
    rest.corner.row += side == Side::left ? row * parts : row;
    rest.corner.k += k * parts;
    return rest;
  }

  friend void append(device::Launch& launch, const Packed& packed) {
    append(launch, packed.buffer);
    append(launch, packed.corner);
  }
};

// What one multiply adds up.
struct Sum {
  Index depth;
  bool accumulates = false;
  std::optional<Index> skew = {};  // row i of an upper triangular operand starts at k = i + skew
};

class Multiplier {
 public:
  Multiplier(device::Device& device, Type type, const KernelShape& shape);

  const KernelShape& shape() const { return shape_; }
  Type type() const { return type_; }

  // A multiply starts at a row and a column that are multiples of this, and at such a k.
  Index grain() const { return std::max({shape_.tile_m(), shape_.tile_n(), shape_.slice()}); }

  // The most rows that one solve takes. They make whole tiles and slices, whatever the shape.
  Index diagonal_block() const { return 128 / parts(type_); }

  Index packed_bytes(Side side, Index rows, Index depth) const;
  Packed packed(cl_mem buffer, Side side, Index depth) const;

  template <class T>
  device::Launch pack(const Resident<T>& source, T factor, const Packed& to) const {
    const device::Extents squares = {ceil_div(source.rows, pack_side),
                                     ceil_div(source.cols, pack_side)};
    return device::Launch(program_.kernel("pack"), squares, {narrow_group, 1})
        .with(source, factor, to, cl_int{to.side == Side::left});
  }

  // Zeroes the rest of the rows' last slice, if `end` leaves any.
  std::optional<device::Launch> pad(const Packed& end, Index rows) const;

  template <class T>
  device::Launch multiply(const Packed& a, const Packed& b, const Resident<T>& c, Sum sum) const {
    const Index tiles =
        ceil_div(c.rows * a.parts, shape_.tile_m()) * ceil_div(c.cols, shape_.tile_n());
    return device::Launch(program_.kernel("multiply"), {tiles, 1}, {shape_.items(), 1})
        .with(a, b, c, in_reals(sum));
  }

  // Completes a multiply that has a skew.
  template <class T>
  device::Launch multiply_edge(const Packed& a, const Packed& b, const Resident<T>& c,
                               Sum sum) const {
    const device::Extents strips = {ceil_div(c.cols, narrow_group), ceil_div(c.rows, strip)};
    return device::Launch(triangle_kernel("multiply_edge"), strips, {narrow_group, 1})
        .with(a, b, c, in_reals(sum));
  }

  // b = alpha x and packs -x, where x solves the lower triangular block at `a` for b.
  template <class T>
  device::Launch solve(const Packed& a, bool is_unit, const Packed& x, const Resident<T>& b,
                       T alpha) const {
    const device::Extents group = {8 * a.parts, diagonal_block() / strip};
    return device::Launch(triangle_kernel("solve"), {ceil_div(b.cols, group[0]), 1}, group)
        .with(a, x, b, alpha, cl_int{is_unit});
  }

  // Builds now what solve and multiply_edge would build on first need.
  void prepare_triangles() const { triangle_kernel("solve"); }

 private:
  // As kernels/pack.cl and kernels/triangle.cl have them.
  static constexpr Index narrow_group = 64;
  static constexpr Index pack_side = 32;
  static constexpr Index strip = 8;

  std::array<cl_int, 3> in_reals(const Sum& sum) const;
  device::Kernel& triangle_kernel(std::string_view name) const;

  device::Device& device_;
  Type type_;
  KernelShape shape_;
  std::string defines_;
  device::Program& program_;
};

}  // namespace ferryblas::stream
