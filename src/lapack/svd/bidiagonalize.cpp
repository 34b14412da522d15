#include "lapack/svd/bidiagonalize.h"

#include <cassert>

namespace ferryblas::lapack {
namespace {

constexpr Index margin = 64;  // the steps in a panel

// Up to this order LAPACK defers no update, and nor do we. Products with a matrix that lacks its
// updates lose a digit more if its columns have unlike sizes, as those of a regression often do.
constexpr Index largest_unblocked = 128;

constexpr Index most_chunks = 32;
constexpr Index groups_per_unit = 32;
constexpr Index columns_each = 2;  // of a work-item in column_dots
constexpr Index tile_side = 32;    // NEAR in the kernels

// One work-group of this size fills a compute unit's registers.
constexpr Index full_group = 512;
constexpr Index most_passing_groups = 128;  // each leaves a part of the dots to be added up

// A build of lapack/svd/one_pass.cl, whose work-items hold so many rows of so many columns.
struct OnePass {
  device::GroupKernel kernel;
  Index rows_each, cols_each;

  bool holds(Index rows) const {
    return kernel.group >= margin && rows <= rows_each * kernel.group;
  }
};

template <class T>
class Steps {
 public:
  Steps(Job& job, const Bidiagonal<T>& form)
      : job_(job),
        form_(form),
        width_(form.a.cols > largest_unblocked ? margin / 2 : 1),
        batch_(job.device().description().is_gpu ? 8 : 2),
        column_dots_(kernel("bidiagonalize", "column_dots", 256, columns_each)),
        eliminate_column_(kernel("bidiagonalize", "eliminate_column", 256, columns_each)),
        update_(kernel("bidiagonalize", "update_after_column", 256, columns_each)),
        dots_(job.allocate<T>(form.array.rows, most_chunks)),
        row_dots_(job.allocate<T>(form.array.rows, most_passing_groups)) {
    if (job.device().description().is_gpu) {
      // Each takes 384 bytes of a work-item's registers: for the columns, column 0 and the sums.
      for (const Index cols : {4, 2, 1}) {
        add_pass(384 / sizeof(T) / (cols + 2), cols);
      }
    } else {
      add_pass(4, 2);
    }
  }

  void take_all() {
    const Index n = form_.a.cols;
    for (const Range panel : pieces(n - 1, width_)) {
      for (Index j = panel.begin; j < panel.end; ++j) take_two(from_corner(j), 2 * j);
      end_panel(panel);
    }
    take_one(from_corner(n - 1), 2 * (n - 1));
  }

 private:
  // Step k, from the left, and the one from the right after it. `a` is what they have left to do.
  void take_two(const Resident<T>& a, Index k) {
    const Resident<T> rest = a.col_block({1, a.cols}).transposed();
    const auto pass = std::ranges::find_if(passes_, [&](auto& p) { return p.holds(a.rows); });
    if (pass == passes_.end()) {
      take_one(a, k);
      return take_one(rest, k + 1);
    }
    const Index filling =
        job_.device().description().compute_units * full_group / pass->kernel.group;
    const Index groups =
        std::min({filling, most_passing_groups, ceil_div(rest.rows, pass->cols_each)});
    const Resident<T> row_dots = row_dots_.col_block({0, groups});
    const Resident<T> margin_dots = dots_with_first_column(a, k, a.cols);
    job_.launch(pass->kernel, {groups, 1}, a, pending(k), margin_dots, beta(k), tau(k), row_dots);
    eliminate(rest, k + 1, row_dots);
  }

  void take_one(const Resident<T>& a, Index k) { eliminate(a, k, dots_with_first_column(a, k, 0)); }

  void end_panel(Range panel) {
    const Index m = form_.a.rows, n = form_.a.cols;
    if (width_ == 1) {
      const Resident<T> a = from_corner(panel.begin);
      return job_.launch(update_, {ceil_div(a.rows - 1, update_.group), a.cols}, a);
    }
    // The reflectors from the left are every other column of V.
    const Range rows{panel.begin, m}, steps{0, 2 * panel.size()};
    const Resident<T> v = form_.array.block(rows, steps.shifted(n));
    copy(job_, every_other_row(v.transposed(), 0).transposed(),
         strictly_lower(form_.a.block(rows, panel)));

    // A = A - V W, but for the first column, which the last step has settled.
    const Range below{panel.end, m}, right{panel.end + 1, n};
    take_off_pairs(job_, form_.array.block(below, steps.shifted(n)),
                   form_.array.block(steps.shifted(m), right), form_.a.block(below, right));
  }

  Resident<T> from_corner(Index j) const {
    return form_.a.block({j, form_.a.rows}, {j, form_.a.cols});
  }
  std::int32_t pending(Index k) const { return static_cast<std::int32_t>(k % (2 * width_)); }
  Resident<Real<T>> beta(Index k) const { return form_.b.row_block({k, k + 1}); }
  Resident<T> tau(Index k) const { return form_.tau.row_block({k, k + 1}); }

  device::GroupKernel kernel(std::string_view file, std::string_view name, Index group, Index cols,
                             const std::string& more = {}) {
    return job_.kernel<T>({"group", "reflector", "step", file}, name, group,
                          "-DMARGIN=" + std::to_string(margin) + " -DCOLUMNS=" +
                              std::to_string(cols) + " -DBATCH=" + std::to_string(batch_) + more);
  }

  void add_pass(Index rows, Index cols) {
    const std::string more = " -DROWS=" + std::to_string(rows) +
                             (job_.device().description().is_gpu ? " -DIS_GPU=1" : " -DIS_GPU=0");
    passes_.push_back(
        {kernel("one_pass", "eliminate_and_dot", full_group, cols, more), rows, cols});
  }

  void eliminate(const Resident<T>& a, Index k, const Resident<T>& dots) {
    const Index near = std::min(tile_side, eliminate_column_.group);
    job_.launch(eliminate_column_, {ceil_div(std::max(a.rows, a.cols), near), 1}, a, pending(k),
                dots, beta(k), tau(k));
  }

  // Of the rows from 1 on, and of the columns from `skipped` on, the margin's included. They come
  // in parts, one for each chunk of rows. There are as many as it takes to fill the device.
  Resident<T> dots_with_first_column(const Resident<T>& whole, Index k, Index skipped) {
    const Resident<T> a = whole.block({1, whole.rows}, {0, whole.cols + pending(k)});
    if (a.rows == 0 || a.cols == skipped) return dots_.col_block({0, 0});
    const bool down = a.row_stride == 1;
    const Index near = std::min(tile_side, column_dots_.group), far = column_dots_.group / near;
    const Index strips = ceil_div(a.cols - skipped, columns_each * (down ? far : near));
    const Index wanted =
        ceil_div(groups_per_unit * job_.device().description().compute_units, strips);
    const Index chunk = round_up(ceil_div(a.rows, std::min(wanted, most_chunks)),
                                 batch_ / columns_each * (down ? near : far));
    const Index chunks = ceil_div(a.rows, chunk);
    const Resident<T> dots = dots_.col_block({0, chunks});
    job_.launch(column_dots_, {down ? chunks : strips, down ? strips : chunks}, a,
                static_cast<std::int32_t>(skipped), static_cast<std::int32_t>(chunk), dots);
    return dots;
  }

  Job& job_;
  const Bidiagonal<T>& form_;
  Index width_;  // of a panel, in columns
  Index batch_;
  device::GroupKernel column_dots_, eliminate_column_, update_;
  std::vector<OnePass> passes_;  // the one for the shortest columns first
  DeviceMatrix<T> dots_, row_dots_;
};

}  // namespace

template <class T>
Bidiagonal<T> bidiagonalize(Job& job, const Resident<T>& from) {
  const Index m = from.rows, n = from.cols, count = 2 * n - 1;
  assert(m >= n && n > 0);
  Bidiagonal<T> form{job.allocate<T>(round_up(m + margin, tile_side), n + margin),
                     {},
                     job.allocate<Real<T>>(count),
                     job.allocate<T>(count)};
  form.a = form.array.block({0, m}, {0, n});
  copy(job, from, form.a);

  Steps<T>(job, form).take_all();
  return form;
}

#define INSTANTIATE(T) template Bidiagonal<T> bidiagonalize(Job&, const Resident<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
