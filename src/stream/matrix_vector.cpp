// The result stays on the device while the matrix streams past it, in whatever order suits the
// host's memory. A result too long for that goes in sections, from the top down.
#include "stream/matrix_vector.h"

#include "stream/sweep.h"
#include "stream/transfer.h"

namespace ferryblas::stream {
namespace {

// Into how many shares to split the terms of so many rows, for a GPU to have enough to do.
// The sums of all shares fit the smallest parcel.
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
Mark substitute(Conveyor<T>& conveyor, device::Program& program,
                const Matrix<const T>& a,  // NOLINT(misc-no-recursion)
                const Resident<T>& x, T alpha, const Mark& after) {
  constexpr Index group_size = Conveyor<T>::group_size;
  const Index elements = a.rows * std::min(a.rows, band_width(a.with_diagonal()));
  if (elements <= std::min(conveyor.capacity(), group_size * group_size)) {
    const Mark solved =
        conveyor.launch(device::Launch(program.kernel("solve_vector"), {1, 1}, {group_size, 1})
                            .with(conveyor.input(a), x, alpha),
                        after);
    conveyor.close();
    return solved;
  }
  const Range top{0, a.rows / 2};
  const Range bottom{top.end, a.rows};
  substitute(conveyor, program, a.block(top, top), x, alpha, after);
  Sweep<T>(conveyor, program, T{-1}, x.row_block(bottom)).add(a.block(bottom, top), x);
  return substitute(conveyor, program, a.block(bottom, bottom), x.row_block({top.end, x.rows}),
                    T{1}, {});
}

}  // namespace

template <class T>
void multiply_vector(Trip& trip, const Product<T>& product) {
  const Matrix<const T>& a = product.a;
  device::Program& program = trip.device().program({"matrix_vector"}, type_of<T>);
  std::array<Mark, 2> sent_back;
  Conveyor<T> conveyor(trip, std::ssize(sent_back));

  for_each_piece(a.all_rows(), conveyor.capacity(), [&](Range rows) {
    const Index turn = rows.begin / conveyor.capacity() % 2;
    const Resident<T> result = image_of(product.c.row_block(rows), conveyor.spare(turn));
    Resident<T> sums = result;
    sums.cols = shares_for(rows.size(), std::min(a.cols, band_width(a)));
    sums.col_stride = rows.size();
    Sweep<T> sweep(conveyor, program, product.alpha, sums, sent_back[turn]);
    add_section(sweep, a, product.b, rows);
    sent_back[turn] = download(trip, result, product.beta, product.c, rows, {0, 1}, sweep.total());
  });
}

template <class T>
Index solve_vector(Trip& trip, const Solve<T>& system) {
  device::Program& program = trip.device().program({"matrix_vector"}, type_of<T>);
  Conveyor<T> conveyor(trip, 1);
  const Matrix<T>& b = system.b;
  if (b.rows > conveyor.capacity()) return b.rows / 2;

  const Resident<T> x = image_of(b, conveyor.spare(0));
  const Mark arrived = upload<T>(trip, b, x, {});
  const Mark solved = substitute(conveyor, program, system.a, x, system.alpha, arrived);
  download(trip, x, T{0}, b, b.all_rows(), b.all_cols(), solved);
  return 0;
}

#define INSTANTIATE(T)                                     \
  template void multiply_vector(Trip&, const Product<T>&); \
  template Index solve_vector(Trip&, const Solve<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)

}  // namespace ferryblas::stream
