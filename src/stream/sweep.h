// Streams a matrix past a vector, and adds up their product on the device.
#pragma once

#include <bit>

#include "stream/alpha.h"
#include "stream/batches.h"

namespace ferryblas::stream {

// Those of kernels/matrix_vector.cl.
struct VectorKernels {
  device::GroupKernel multiply;
  device::GroupKernel add_shares;
  device::GroupKernel solve;
};

template <class T>
VectorKernels vector_kernels(Job& job) {
  const auto kernel = [&](const char* name) { return job.kernel<T>({"matrix_vector"}, name); };
  return {kernel("multiply_vector"), kernel("add_shares"), kernel("solve_vector")};
}

template <class T>
class Sweep {
 public:
  // `sums` has a column for each share of the terms: see kernels/matrix_vector.cl. Unless they
  // start from what they hold, they start from zero once `free` is past.
  Sweep(Batches<T>& batches, const VectorKernels& kernels, const AlphaSplit<T>& alpha,
        const Resident<T>& sums, std::optional<Mark> free = {})
      : batches_(batches), kernels_(kernels), alpha_(alpha), sums_(sums), unwritten_(free) {}

  // Adds alpha a x, for the elements that a holds and with `both_halves` their mirror images too.
  // x is on the host or on the device.
  template <class Vector>
  void add(const Matrix<const T>& a, const Vector& x, bool both_halves = false) {
    for_each_block(a, [&](Range rows, Range cols) {
      const Resident<T> block = batches_.input(a.block(rows, cols)).with_diagonal();
      const Resident<T> beside = on_device(x.row_block(cols));
      const Resident<T> across = both_halves ? on_device(x.row_block(rows)) : beside;
      multiply(block, beside, rows);
      if (both_halves) multiply(block.mirror_image(), across, cols);
      batches_.close();
    });
  }

  // Returns when the first column of the sums is the whole product.
  Mark total() {
    if (unwritten_) clear();
    if (sums_.cols == 1) return last_;
    const device::GroupKernel& kernel = kernels_.add_shares;
    return batches_.launch(kernel.on({ceil_div(sums_.rows, kernel.group), 1}).with(sums_));
  }

 private:
  // Enough to occupy a GPU, and to make the pieces of x a small part of a batch.
  static constexpr Index fewest_lines = 128;

  Resident<T> on_device(const Matrix<const T>& x) { return batches_.input(x); }
  static Resident<T> on_device(const Resident<T>& x) { return x; }

  // Cuts what a holds into blocks with long runs in memory. Each fits a batch, with a piece of a
  // vector along each side.
  template <class Visit>
  void for_each_block(const Matrix<const T>& a, Visit visit) const {
    const bool by_columns = a.is_column_major();
    const Matrix<const T> view = (by_columns ? a : a.transposed()).with_diagonal();
    const Range lines = view.stored_cols(view.all_rows());
    const Index line = std::min(view.rows, band_width(view));
    if (line <= 0 || lines.empty()) return;

    const Index capacity = batches_.capacity();
    const Index longest = capacity / (std::min(lines.size(), fewest_lines) + 2);
    const Index run = ceil_div(line, ceil_div(line, longest));
    for_each_piece(lines, (capacity - run) / (run + 2), [&](Range js) {
      for_each_piece(view.stored_rows(js), run == line ? view.rows : run,
                     [&](Range is) { by_columns ? visit(is, js) : visit(js, is); });
    });
  }

  void multiply(const Resident<T>& a, const Resident<T>& x, Range rows) {
    if (unwritten_ && rows != sums_.all_rows()) clear();
    const auto power_of_two = [](Index least) {
      return static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(least)));
    };
    const bool by_columns = std::abs(a.row_stride) == 1;
    const Index group_size = kernels_.multiply.group;
    const Index fewest_rows =
        by_columns ? std::min<Index>({power_of_two(rows.size()), 32, group_size}) : 1;
    const Index terms = ceil_div(std::min(a.cols, band_width(a)), sums_.cols);
    const Index slices = std::min(group_size / fewest_rows, power_of_two(ceil_div(terms, 8)));

    const device::Extents groups{ceil_div(rows.size(), group_size / slices), sums_.cols};
    const std::optional<Mark> first = std::exchange(unwritten_, {});
    last_ = batches_.launch(kernels_.multiply.on(groups).with(
                                a, x, alpha_.on_a, alpha_.on_b, alpha_.rest * alpha_.on_sum,
                                sums_.row_block(rows), std::int32_t{first.has_value()},
                                static_cast<std::int32_t>(slices), std::int32_t{by_columns}),
                            first.value_or(Mark{}));
  }

  // A product of no depth.
  void clear() { multiply(sums_.col_block({}), sums_, sums_.all_rows()); }

  Batches<T>& batches_;
  const VectorKernels& kernels_;
  AlphaSplit<T> alpha_;
  Resident<T> sums_;
  std::optional<Mark> unwritten_;
  Mark last_;
};

}  // namespace ferryblas::stream
