// Packed operands (kernels/packed.cl), and the kernels that write and read them but do not
// multiply.
#pragma once

#include "runtime/job.h"

namespace ferryblas::resident {

using runtime::Context;
using runtime::DeviceMatrix;
using runtime::Job;
using runtime::Resident;
using tuning::KernelShape;

enum class Side : unsigned char { left, right };

// A packed operand, from one of its elements on. Both sides have k along their rows, so a right
// operand is packed from its transpose.
struct Packed {
  device::Memory buffer;
  Side side;
  Index parts;
  struct Corner {
    std::int64_t depth, row, k;
  } corner;

  Index real_rows(Index rows) const { return side == Side::left ? rows * parts : rows; }

  Packed from(Index row, Index k) const {
    Packed rest = *this;
    rest.corner.row += real_rows(row);
    rest.corner.k += k * parts;
    return rest;
  }

  friend void append(device::Launch& launch, const Packed& packed) {
    append(launch, packed.buffer);
    append(launch, packed.corner);
  }
};

// What a pack does besides laying out its source.
struct PackOptions {
  bool pads = false;  // with zeros, from the source's last column to the end of the operand
  std::optional<Packed> mirror = {};  // where the mirror image of the source goes too
  bool is_across_link = false;        // the source is in pinned memory
};

// What one multiply adds up.
struct Sum {
  Index depth;
  bool accumulates = false;
  std::optional<Index> skew = {};  // row i of an upper triangular operand starts at k = i + skew

  // Each layer adds up its own `depth` terms into a dense matrix like the result. The layers follow
  // one another, along k and in the result's memory.
  Index layers = 1;

  // As the kernels take it.
  std::array<std::int32_t, 3> in_reals(Type type) const;
};

// A multiply kernel in floating point. It decides how operands are packed.
struct TileKernel {
  const char* name;
  const char* file;
  std::string defines;
  Index rows;  // of a work-group's tile, in reals
  Index cols;
  Index slice;  // values of k in one turn of its loop
  Index items;
  Index real_bytes;  // of a packed real
};

TileKernel tile_kernel(const KernelShape& shape, Type type);

class Packing {
 public:
  Packing(device::Device& device, Type type, const KernelShape& shape);

  device::Device& device() const { return device_; }
  Type type() const { return type_; }
  const TileKernel& tile() const { return tile_; }

  // The most rows that one solve takes. They make whole tiles and slices, whatever the shape.
  Index diagonal_block() const { return 128 / parts(type_); }

  // How many work-groups of the multiply kernel a result of this size makes.
  Index tiles(Index rows, Index cols) const {
    return ceil_div(rows * parts(type_), tile_.rows) * ceil_div(cols, tile_.cols);
  }

  Index in_whole_slices(Index depth) const { return round_up(depth, tile_.slice / parts(type_)); }
  Index packed_bytes(Side side, Index rows, Index depth) const;
  Packed packed(device::Memory buffer, Side side, Index depth) const;

  template <class T>
  device::Launch pack(const Resident<T>& source, T factor, const Packed& to,
                      const PackOptions& options = {}) const {
    struct Layout {
      Packed::Corner mirror;
      std::int32_t has_mirror, zeros, is_left, is_across_link;
    };
    const Index depth = options.pads ? (to.corner.depth - to.corner.k) / to.parts : source.cols;
    const Layout layout{options.mirror.value_or(to).corner, options.mirror.has_value(),
                        static_cast<std::int32_t>(depth - source.cols), to.side == Side::left,
                        options.is_across_link};
    return pack_.on({ceil_div(source.rows, pack_side), ceil_div(depth, pack_side)})
        .with(source, factor, to, layout);
  }

  // Packs so many dense matrices like `source`, which lie one after another, side by side along k.
  // Zeros bring each to whole slices.
  template <class T>
  device::Launch pack_layers(const Resident<T>& source, T factor, const Packed& to,
                             Index layers) const {
    const device::GroupKernel layers_kernel = kernel("pack_layers", "pack_layers", 256);
    const Index depth = in_whole_slices(source.cols);
    return layers_kernel.on({ceil_div(source.rows * depth, layers_kernel.group), layers})
        .with(source, factor, to, std::int32_t{to.side == Side::left},
              static_cast<std::int32_t>(depth));
  }

  // Completes a multiply that has a skew.
  template <class T>
  device::Launch multiply_edge(const Packed& a, const Packed& b, const Resident<T>& c,
                               const Sum& sum) const {
    const device::GroupKernel edge = edge_kernel();
    return edge.on({ceil_div(c.cols, edge.group), ceil_div(c.rows, strip)})
        .with(a, b, c, sum.in_reals(type_));
  }

  // b = alpha x and packs -x, where x solves the lower triangular block at `a` for b.
  template <class T>
  device::Launch solve(const Packed& a, bool is_unit, const Packed& x, const Resident<T>& b,
                       T alpha) const {
    const device::GroupKernel solver = solve_kernel();
    return solver.on({ceil_div(b.cols, std::min(solver.group, team)), 1})
        .with(a, x, b, alpha, std::int32_t{is_unit});
  }

  // Builds now what solve and multiply_edge would build on first need.
  void prepare_triangles() const {
    solve_kernel();
    edge_kernel();
  }

  // The multiply kernel, which is built with those that pack.
  device::Kernel& multiply_kernel() const;

  // The type and the defines with which to build a program on this layout. Where the device has no
  // double precision, doubles are bits in a program of single precision.
  Type program_type() const;
  std::string defines(bool with_multiply_kernel) const;
  bool has_soft_doubles() const { return is_double(type_) && !device_.description().has_double; }

 private:
  // As the kernels have them.
  static constexpr Index narrow_group = 64;
  static constexpr Index pack_side = 32;
  static constexpr Index strip = 8;
  static constexpr Index team = 32;

  // Each file makes a program of its own, so that a process builds only those that it needs.
  device::GroupKernel kernel(std::string_view file, std::string_view name, Index group) const;
  device::GroupKernel edge_kernel() const {
    return kernel("triangle", "multiply_edge", narrow_group);
  }
  device::GroupKernel solve_kernel() const { return kernel("solve", "solve", 256); }

  device::Device& device_;
  Type type_;
  TileKernel tile_;
  device::GroupKernel pack_;
};

}  // namespace ferryblas::resident
