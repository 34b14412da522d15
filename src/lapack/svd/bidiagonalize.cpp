#include "lapack/svd/bidiagonalize.h"

#include <cassert>

#include "resident/blas.h"

namespace ferryblas::lapack {
namespace {

using namespace resident;

constexpr Index margin = 64;  // the steps in a panel
constexpr Index most_chunks = 32;
constexpr Index groups_per_unit = 32;
constexpr Index columns_each = 2;  // of a work-item in column_dots
constexpr Index tile_side = 32;    // NEAR in the kernels

template <class T>
class Steps {
 public:
  Steps(Job& job, Index longest)
      : job_(job),
        batch_(job.device().description().is_gpu ? 8 : 2),
        column_dots_(kernel("column_dots")),
        eliminate_column_(kernel("eliminate_column")),
        dots_(job.allocate<T>(longest + margin, most_chunks)) {}

  void take(const Resident<T>& a, Index pending, const Resident<Real<T>>& beta,
            const Resident<T>& tau) {
    const Resident<T> dots = dots_with_first_column(a.block({1, a.rows}, {0, a.cols + pending}));
    const Index near = std::min(tile_side, eliminate_column_.group);
    job_.launch(eliminate_column_, {ceil_div(std::max(a.rows, a.cols), near), 1}, a,
                static_cast<std::int32_t>(pending), dots, beta, tau);
  }

 private:
  device::GroupKernel kernel(std::string_view name) {
    return job_.kernel<T>(
        {"group", "reflector", "bidiagonalize"}, name, 256,
        "-DMARGIN=" + std::to_string(margin) + " -DMOST_CHUNKS=" + std::to_string(most_chunks) +
            " -DCOLUMNS=" + std::to_string(columns_each) + " -DBATCH=" + std::to_string(batch_));
  }

  // In parts, one for each chunk of rows. There are as many as it takes to fill the device.
  Resident<T> dots_with_first_column(const Resident<T>& a) {
    if (a.empty()) return dots_.col_block({0, 0});
    const bool down = a.row_stride == 1;
    const Index near = std::min(tile_side, column_dots_.group), far = column_dots_.group / near;
    const Index strips = ceil_div(a.cols, columns_each * (down ? far : near));
    const Index wanted =
        ceil_div(groups_per_unit * job_.device().description().compute_units, strips);
    const Index chunk = round_up(ceil_div(a.rows, std::min(wanted, most_chunks)),
                                 batch_ / columns_each * (down ? near : far));
    const Index chunks = ceil_div(a.rows, chunk);
    const Resident<T> dots = dots_.col_block({0, chunks});
    job_.launch(column_dots_, {down ? chunks : strips, down ? strips : chunks}, a,
                static_cast<std::int32_t>(chunk), dots);
    return dots;
  }

  Job& job_;
  Index batch_;
  device::GroupKernel column_dots_, eliminate_column_;
  DeviceMatrix<T> dots_;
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

  Steps<T> steps(job, m);
  Resident<T> rest = form.a;
  for (Range panel : pieces(count, margin)) {
    for (Index k = panel.begin; k < panel.end; ++k) {
      steps.take(rest, k - panel.begin, form.b.row_block({k, k + 1}),
                 form.tau.row_block({k, k + 1}));
      rest = rest.col_block({1, rest.cols}).transposed();
    }
    if (panel.end == count) break;
    // A = A - V W, but for the first column, which the last step has settled.
    const Range rows = rest.all_rows(), cols{1, rest.cols}, pending{0, margin};
    gemm(job, -1, rest.block(rows, pending.shifted(rest.cols)),
         rest.block(pending.shifted(rest.rows), cols), 1, rest.block(rows, cols));
  }
  return form;
}

#define INSTANTIATE(T) template Bidiagonal<T> bidiagonalize(Job&, const Resident<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
