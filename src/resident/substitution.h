// Forward substitution with a packed triangle: diagonal blocks are solved, and the rest multiplied.
#pragma once

#include "resident/multiplier.h"

namespace ferryblas::resident {

class Substitution {
 public:
  // The buffers that it needs for up to rows x cols of b at once. Any may be 0.
  using Sizes = std::array<Index, 3>;
  static Sizes sizes(const Multiplier& multiplier, Index order, Index rows, Index cols) {
    const Sum sum{std::min(order, multiplier.deepest())};
    return {multiplier.prepared_bytes(Side::left, rows, sum),
            multiplier.prepared_bytes(Side::right, cols, sum),
            multiplier.scratch_bytes(rows, cols, 1)};
  }

  // `x` receives the solution, packed.
  Substitution(const Multiplier& multiplier, const Packed& triangle, bool is_unit, const Packed& x,
               std::span<const device::Memory, 3> buffers, Launcher launch)
      : multiplier_(multiplier),
        a_{triangle, buffers[0]},
        x_{x, buffers[1]},
        scratch_{buffers[2], std::numeric_limits<Index>::max()},
        is_unit_(is_unit),
        launch_(std::move(launch)) {}

  // Solves for `b`, which holds the rows from `top` on, when x holds those above.
  template <class T>
  void solve(const Resident<T>& b, Index top, T alpha) const {
    const Packing& packing = multiplier_.packing();
    take_off({0, top}, b, top);
    for_each_piece(b.all_rows(), packing.diagonal_block(), [&](Range rows) {
      const Index k = top + rows.begin;
      launch_(packing.solve(a_.packed.from(k, k), is_unit_, x_.packed.from(0, k), b.row_block(rows),
                            alpha));
      take_off(rows.shifted(top), b.row_block({rows.end, b.rows}), top + rows.end);
    });
  }

 private:
  // Takes the solved rows off b, whose first row is row `top` of the system.
  template <class T>
  void take_off(Range solved, const Resident<T>& b, Index top) const {
    if (b.empty()) return;
    for_each_piece(solved, multiplier_.deepest(), [&](Range ks) {
      const Operand a{a_.packed.from(top, ks.begin), a_.prepared};
      const Operand x{x_.packed.from(0, ks.begin), x_.prepared};
      const Sum sum{ks.size(), true};
      multiplier_.prepare(a, b.rows, sum, launch_);
      multiplier_.prepare(x, b.cols, sum, launch_);
      multiplier_.multiply(a, x, b, sum, scratch_, launch_);
    });
  }

  const Multiplier& multiplier_;
  Operand a_;
  Operand x_;
  Scratch scratch_;
  bool is_unit_;
  Launcher launch_;
};

}  // namespace ferryblas::resident
