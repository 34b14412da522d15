// Each batch holds a block of x and the same block of y.
#include "stream/elementwise.h"

#include <cmath>

#include "stream/batches.h"

namespace ferryblas::stream {
namespace {

template <class T>
bool is_one_element(const Matrix<T>& vector) {
  return vector.row_stride == 0;
}

template <class T>
Resident<T> output(Batches<T>& batches, const Matrix<T>& host, bool is_read) {
  if (!is_one_element(host)) return batches.output(host, is_read);
  Resident<T> image = batches.output(host.row_block({0, 1}), is_read);
  image.rows = host.rows;
  image.row_stride = 0;
  return image;
}

// Whole columns if they fit. A transpose takes squares, so that x has long runs too.
template <class T>
Index block_height(const Elementwise<T>& update, Index elements) {
  const auto side = static_cast<Index>(std::sqrt(elements));
  const Index tallest =
      update.x.is_column_major() ? elements : std::max(side, elements / update.y.cols);
  return std::min(update.y.rows, tallest);
}

template <class T>
device::GroupKernel kernel_of(Job& job) {
  return job.kernel<T>({"elementwise"}, "update");
}

template <class T>
device::Launch launch_of(const device::GroupKernel& kernel, Update kind, const Resident<T>& x,
                         const Resident<T>& y, bool reads_y, const std::array<T, 4>& h,
                         bool sequential) {
  const Index count = y.rows * y.cols;
  return kernel.on({sequential ? 1 : ceil_div(count, kernel.group), 1})
      .with(static_cast<std::int32_t>(kind), x, y, std::int32_t{reads_y}, h[0], h[1], h[2], h[3],
            static_cast<std::int32_t>(sequential ? count : 1));
}

}  // namespace

template <class T>
device::Launch scaling(Job& job, Real<T> factor, const Resident<T>& block) {
  return launch_of<T>(kernel_of<T>(job), Update::scale_by_real, block, block, false, {factor},
                      false);
}

template <class T>
void update_elements(Job& job, const Elementwise<T>& update) {
  const Update kind = update.kind;
  const std::array<T, 4>& h = update.h;
  const bool writes_x = kind == Update::swap || kind == Update::rotate;
  const bool reads_x = kind != Update::axpby || h[0] != T{0};
  const bool reads_y = writes_x || kind == Update::axpy || (kind == Update::axpby && h[1] != T{0});
  const bool sequential = is_one_element(update.y) || (writes_x && is_one_element(update.x));

  refuse_subnormals<T>(job.device().description(),
                       {reads_x ? update.x : Matrix<T>{}, reads_y ? update.y : Matrix<T>{}},
                       {h[0], h[1], h[2], h[3]});

  const device::GroupKernel kernel = kernel_of<T>(job);
  Batches<T> batches(job);
  const Index elements = batches.capacity() / 2;
  const Index height = block_height(update, elements);

  for_each_piece(update.y.all_cols(), elements / height, [&](Range cols) {
    for_each_piece(update.y.all_rows(), height, [&](Range rows) {
      Resident<T> x{batches.room(0)};
      if (reads_x) {
        const Matrix<T> block = update.x.block(rows, cols);
        x = writes_x ? output(batches, block, true) : batches.input(block);
      }
      const Resident<T> y = output(batches, update.y.block(rows, cols), reads_y);
      batches.launch(launch_of(kernel, kind, x, y, reads_y, h, sequential));
      batches.send_outputs_back([&job, rows, cols] { job.progress().advance(cols, rows.end); });
      if (sequential) job.scheduler().finish();  // the next block starts from this one's result
    });
  });
}

#define INSTANTIATE(T)                                                \
  template device::Launch scaling(Job&, Real<T>, const Resident<T>&); \
  template void update_elements(Job&, const Elementwise<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::stream
