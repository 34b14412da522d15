// gemm and trsm pack their operands into scratch memory, and share the streamed calls' kernels.
#include <cassert>

#include "resident/blas.h"

namespace ferryblas::resident {
namespace {

// These keep the kernels' indices within 32 bits.
constexpr Index longest_side = Index{1} << 18;
constexpr Index deepest = Index{1} << 20;

// Packing a larger triangle would move more zeros than it saves launches.
constexpr Index largest_packed_triangle = 2048;

Index scratch_bytes(Job& job) { return std::min(job.pool().largest_buffer() / 8, Index{1} << 31); }

// A packed operand in memory of its own.
struct Operand {
  DeviceMatrix<std::byte> memory;
  Packed packed;

  Operand(Job& job, const Multiplier& multiplier, Side side, Index rows, Index depth)
      : memory(job.allocate<std::byte>(multiplier.packed_bytes(side, rows, depth))),
        packed(multiplier.packed(memory.data.buffer, side, depth)) {}
};

// Packs factor times `source`, which has k along its rows, with zeros from its end to `depth`.
template <class T>
Operand pack(Job& job, const Multiplier& multiplier, Side side, T factor, const Resident<T>& source,
             Index depth) {
  Operand to(job, multiplier, side, source.rows, depth);
  job.launch(multiplier.pack(source, factor, to.packed), source, to.memory);
  if (auto zeroes = multiplier.pad(to.packed.from(0, source.cols), source.rows)) {
    job.launch(std::move(*zeroes));
  }
  return to;
}

template <class T>
DeviceMatrix<T> dense_copy(Job& job, const Resident<T>& a) {
  auto whole = job.allocate<T>(a.rows, a.cols);
  copy(job, a, whole);
  return whole;
}

// A result of few tiles would leave most of the device idle, so a deep sum is split among groups.
Index layers_for(Job& job, Index tiles, Index depth) {
  const device::Description& device = job.device().description();
  return std::max<Index>(1, std::min(device.compute_units / tiles, depth / 256));
}

template <class T>
void multiply_packed(Job& job, const Multiplier& multiplier, T alpha, const Resident<T>& a,
                     const Resident<T>& b, T beta, const Resident<T>& c) {
  const Index layers = layers_for(job, multiplier.tiles(c.rows, c.cols), a.cols);
  const Index depth = round_up(ceil_div(a.cols, layers), multiplier.shape().slice());
  const Operand left = pack(job, multiplier, Side::left, T{1}, a, layers * depth);
  const Operand right = pack(job, multiplier, Side::right, alpha, b.transposed(), layers * depth);
  if (layers == 1) {
    if (beta != T{0} && beta != T{1}) scale(job, beta, c);
    return job.launch(multiplier.multiply(left.packed, right.packed, c, {depth, beta != T{0}}), c);
  }
  const auto sums = job.allocate<T>(c.rows, c.cols * layers);
  const Resident<T> first = sums.col_block(c.all_cols());
  job.launch(multiplier.multiply(left.packed, right.packed, first, {depth}, layers), sums);
  add(job, 1, first, beta, c, layers);
}

// The first half of an extent, in whole tiles, and the second.
std::array<Range, 2> halves(Index extent, const Multiplier& multiplier) {
  const Index middle = round_up(ceil_div(extent, 2), multiplier.grain());
  return {{{0, middle}, {middle, extent}}};
}

}  // namespace

template <class T>
void gemm(Job& job, const Multiplier& multiplier, Factor<T> alpha, const Resident<T>& a,
          const Resident<T>& b, Factor<T> beta, const Resident<T>& c) {
  assert(a.rows == c.rows && a.cols == b.rows && b.cols == c.cols && !c.conjugated);
  if (c.empty()) return;
  if (a.cols == 0) return add(job, 0, c, beta, c);
  if (!a.is_dense()) return gemm(job, multiplier, alpha, dense_copy(job, a), b, beta, c);
  if (!b.is_dense()) return gemm(job, multiplier, alpha, a, dense_copy(job, b), beta, c);

  const Index longest = std::max({c.rows, c.cols, a.cols});
  const Index bytes = std::max(multiplier.packed_bytes(Side::left, c.rows, a.cols),
                               multiplier.packed_bytes(Side::right, c.cols, a.cols));
  const bool fits =
      bytes <= scratch_bytes(job) && std::max(c.rows, c.cols) <= longest_side && a.cols <= deepest;
  if (fits || longest <= multiplier.grain())
    return multiply_packed(job, multiplier, alpha, a, b, beta, c);

  for (const Range half : halves(longest, multiplier)) {
    if (longest == a.cols) {
      gemm(job, multiplier, alpha, a.col_block(half), b.row_block(half), std::exchange(beta, 1), c);
    } else if (longest == c.rows) {
      gemm(job, multiplier, alpha, a.row_block(half), b, beta, c.row_block(half));
    } else {
      gemm(job, multiplier, alpha, a, b.col_block(half), beta, c.col_block(half));
    }
  }
}

template <class T>
void trsm(Job& job, const Resident<T>& a, const Resident<T>& b) {
  assert(a.rows == a.cols && a.cols == b.rows && !a.is_dense() && !b.conjugated);
  if (b.empty()) return;
  if (!a.is_lower()) return trsm(job, a.reversed(), b.reversed());
  const Multiplier& multiplier = multiplier_for(job, type_of<T>);
  const Index order = a.rows;

  const bool fits = order <= largest_packed_triangle &&
                    multiplier.packed_bytes(Side::left, order, order) <= scratch_bytes(job);
  if (!fits && order > multiplier.grain()) {
    const auto [top, bottom] = halves(order, multiplier);
    trsm(job, a.block(top, top), b.row_block(top));
    gemm(job, multiplier, -1, dense(a.block(bottom, top)), b.row_block(top), 1,
         b.row_block(bottom));
    return trsm(job, a.block(bottom, bottom), b.row_block(bottom));
  }

  const Operand triangle(job, multiplier, Side::left, order, order);
  job.launch(multiplier.pack(a, T{1}, triangle.packed), a, triangle.memory);
  const Index grain = multiplier.grain();
  const Index grains = scratch_bytes(job) / multiplier.packed_bytes(Side::right, grain, order);
  for (const Range cols : pieces(b.cols, std::clamp(grains * grain, grain, longest_side))) {
    const Operand x(job, multiplier, Side::right, cols.size(), order);
    const Resident<T> block = dense(b.col_block(cols));
    multiplier.substitute(
        triangle.packed, a.structure == Structure::unit, x.packed, block, 0, T{1},
        [&](device::Launch step) { job.launch(std::move(step), block, x.memory); });
  }
}

#define INSTANTIATE(T)                                                                           \
  template void gemm(Job&, const Multiplier&, Factor<T>, const Resident<T>&, const Resident<T>&, \
                     Factor<T>, const Resident<T>&);                                             \
  template void trsm(Job&, const Resident<T>&, const Resident<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::resident
