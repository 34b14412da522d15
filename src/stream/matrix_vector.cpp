// The result stays on the device while the matrix streams past it, in whatever order suits the
// host's memory. A result too long for that goes in sections, from the top down.
#include "stream/matrix_vector.h"

#include "runtime/transfer.h"
#include "stream/sweep.h"

namespace ferryblas::stream {
namespace {

// Into how many shares to split the terms of so many rows, for a GPU to have enough to do.
// The sums of all shares fit the smallest batch.
Index shares_for(Index rows, Index terms) {
  const Index wanted = std::clamp<Index>(std::min(4096 / rows, terms / 512), 1, 128);
  return static_cast<Index>(std::bit_floor(static_cast<std::size_t>(wanted)));
}

template <class T>
void add_section(Sweep<T>& sweep, const Matrix<const T>& a, const Matrix<const T>& x, Range rows) {
  if (!a.is_mirrored()) return sweep.add(a.row_block(rows), x);
  sweep.add(a.block(rows, rows), x.row_block(rows), true);
  for (const Range cols : {Range{0, rows.begin}, Range{rows.end, a.cols}}) {
    sweep.add(a.block(rows, cols), x.row_block(cols));
    sweep.add(a.mirror_image().block(rows, cols), x.row_block(cols));
  }
}

// Halves the triangle until one work-group can solve it. All that lies between the halves is a
// product, which the whole device shares. `x` reaches from the triangle's top to the last row.
template <class T>
Mark substitute(Batches<T>& batches, const VectorKernels& kernels,
                const Matrix<const T>& a,  // NOLINT(misc-no-recursion)
                const Resident<T>& x, T alpha, const Mark& after) {
  constexpr Index most_for_one_group = Index{256} * 256;
  const Index elements = a.rows * std::min(a.rows, band_width(a.with_diagonal()));
  if (elements <= std::min(batches.capacity(), most_for_one_group)) {
    const Mark solved =
        batches.launch(kernels.solve.on({1, 1}).with(batches.input(a), x, alpha), after);
    batches.close();
    return solved;
  }
  const Range top{0, a.rows / 2};
  const Range bottom{top.end, a.rows};
  substitute(batches, kernels, a.block(top, top), x, alpha, after);
  Sweep<T>(batches, kernels, {.rest = -1}, x.row_block(bottom)).add(a.block(bottom, top), x);
  return substitute(batches, kernels, a.block(bottom, bottom), x.row_block({top.end, x.rows}), T{1},
                    {});
}

}  // namespace

template <class T>
void multiply_vector(Job& job, const Product<T>& product) {
  const Matrix<const T>& a = product.a;
  const VectorKernels kernels = vector_kernels<T>(job);
  const AlphaSplit<T> alpha = split_alpha(product)[0];
  std::array<Mark, 2> sent_back;
  Batches<T> batches(job, std::ssize(sent_back));

  for_each_piece(a.all_rows(), batches.capacity(), [&](Range rows) {
    const Index turn = rows.begin / batches.capacity() % 2;
    const Resident<T> result = image_of(product.c.row_block(rows), batches.spare(turn));
    Resident<T> sums = result;
    sums.cols = shares_for(rows.size(), std::min(a.cols, band_width(a)));
    sums.col_stride = rows.size();
    Sweep<T> sweep(batches, kernels, alpha, sums, sent_back[turn]);
    add_section(sweep, a, product.b, rows);
    sent_back[turn] = download(job, result, product.beta, product.c, rows, {0, 1}, sweep.total());
  });
}

template <class T>
Index solve_vector(Job& job, const Solve<T>& system) {
  const VectorKernels kernels = vector_kernels<T>(job);
  Batches<T> batches(job, 1);
  const Matrix<T>& b = system.b;
  if (b.rows > batches.capacity()) return b.rows / 2;

  const Resident<T> x = image_of(b, batches.spare(0));
  const Mark arrived = upload<T>(job, b, x, {});
  const Mark solved = substitute(batches, kernels, system.a, x, system.alpha, arrived);
  download(job, x, T{0}, b, b.all_rows(), b.all_cols(), solved);
  return 0;
}

#define INSTANTIATE(T)                                    \
  template void multiply_vector(Job&, const Product<T>&); \
  template Index solve_vector(Job&, const Solve<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::stream
