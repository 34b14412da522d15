// The level-3 kernels for one type, behind one interface whichever multiply kernel they surround.
#pragma once

#include "runtime/job.h"

namespace ferryblas::resident {

using namespace runtime;
using tuning::KernelShape;

enum class Side : unsigned char { left, right };

// A packed operand (kernels/packed.cl), from one of its elements on. Both sides have k along their
// rows, so a right operand is packed from its transpose.
struct Packed {
  device::Memory buffer;
  Side side;
  Index parts;
  struct Corner {
    std::int64_t depth, row, k;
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

  // A driver may find that the kernel has too many registers for its work-group.
  bool can_run() const { return device_.allows(multiply_, shape_.items()); }

  // A multiply starts at a row and a column that are multiples of this, and at such a k.
  Index grain() const { return std::max({shape_.tile_m(), shape_.tile_n(), shape_.slice()}); }

  // The most rows that one solve takes. They make whole tiles and slices, whatever the shape.
  Index diagonal_block() const { return 128 / parts(type_); }

  // How many work-groups a result of this size makes.
  Index tiles(Index rows, Index cols) const {
    return ceil_div(rows * parts(type_), shape_.tile_m()) * ceil_div(cols, shape_.tile_n());
  }

  Index in_whole_slices(Index depth) const {
    return round_up(depth, shape_.slice() / parts(type_));
  }
  Index packed_bytes(Side side, Index rows, Index depth) const;
  Packed packed(device::Memory buffer, Side side, Index depth) const;

  template <class T>
  device::Launch pack(const Resident<T>& source, T factor, const Packed& to) const {
    const device::Extents squares = {ceil_div(source.rows, pack_side),
                                     ceil_div(source.cols, pack_side)};
    return pack_.on(squares).with(source, factor, to, std::int32_t{to.side == Side::left});
  }

  // Packs so many dense matrices like `source`, which lie one after another, side by side along k.
  // Zeros bring each to whole slices.
  template <class T>
  device::Launch pack_layers(const Resident<T>& source, T factor, const Packed& to,
                             Index layers) const {
    const device::GroupKernel kernel = layers_kernel();
    const Index depth = in_whole_slices(source.cols);
    return kernel.on({ceil_div(source.rows * depth, kernel.group), layers})
        .with(source, factor, to, std::int32_t{to.side == Side::left},
              static_cast<std::int32_t>(depth));
  }

  // Zeroes the rest of the rows' last slice, if `end` leaves any.
  std::optional<device::Launch> pad(const Packed& end, Index rows) const;

  // With several `layers`, each adds up its own `sum.depth` terms into a dense matrix like c, and
  // these lie one after another.
  template <class T>
  device::Launch multiply(const Packed& a, const Packed& b, const Resident<T>& c, Sum sum,
                          Index layers = 1) const {
    return device::Launch(multiply_, {tiles(c.rows, c.cols), layers}, {shape_.items(), 1})
        .with(a, b, c, in_reals(sum));
  }

  // Completes a multiply that has a skew.
  template <class T>
  device::Launch multiply_edge(const Packed& a, const Packed& b, const Resident<T>& c,
                               Sum sum) const {
    const device::GroupKernel kernel = edge_kernel();
    return kernel.on({ceil_div(c.cols, kernel.group), ceil_div(c.rows, strip)})
        .with(a, b, c, in_reals(sum));
  }

  // b = alpha x and packs -x, where x solves the lower triangular block at `a` for b.
  template <class T>
  device::Launch solve(const Packed& a, bool is_unit, const Packed& x, const Resident<T>& b,
                       T alpha) const {
    const device::GroupKernel kernel = solve_kernel();
    return kernel.on({ceil_div(b.cols, std::min(kernel.group, team)), 1})
        .with(a, x, b, alpha, std::int32_t{is_unit});
  }

  // Gives `launch` the kernels that solve for `b`, which holds the rows from `top` on, when x holds
  // those above.
  template <class T, class Launch>
  void substitute(const Packed& a, bool is_unit, const Packed& x, const Resident<T>& b, Index top,
                  T alpha, Launch launch) const {
    const auto take_off = [&](Range solved, Range rows) {
      if (solved.empty() || rows.empty()) return;
      launch(multiply(a.from(top + rows.begin, solved.begin), x.from(0, solved.begin),
                      b.row_block(rows), {solved.size(), true}));
    };
    take_off({0, top}, b.all_rows());
    for_each_piece(b.all_rows(), diagonal_block(), [&](Range rows) {
      const Index k = top + rows.begin;
      launch(solve(a.from(k, k), is_unit, x.from(0, k), b.row_block(rows), alpha));
      take_off(rows.shifted(top), {rows.end, b.rows});
    });
  }

  // Builds now what solve and multiply_edge would build on first need.
  void prepare_triangles() const {
    solve_kernel();
    edge_kernel();
  }

 private:
  // As the kernels have them.
  static constexpr Index narrow_group = 64;
  static constexpr Index pack_side = 32;
  static constexpr Index strip = 8;
  static constexpr Index team = 32;

  std::array<std::int32_t, 3> in_reals(const Sum& sum) const;
  device::GroupKernel edge_kernel() const;
  device::GroupKernel solve_kernel() const;
  device::GroupKernel layers_kernel() const;

  device::Device& device_;
  Type type_;
  KernelShape shape_;
  std::string defines_;
  device::GroupKernel pack_;
  device::GroupKernel pad_;
  device::Kernel& multiply_;
};

}  // namespace ferryblas::resident
