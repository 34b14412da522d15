// gemm and trsm pack their operands into scratch memory, and share the streamed calls' kernels.
#include <cassert>

#include "resident/blas.h"
#include "resident/substitution.h"

namespace ferryblas::resident {
namespace {

using runtime::pieces;

// It keeps the kernels' indices within 32 bits.
constexpr Index longest_side = Index{1} << 18;

// Packing a larger triangle would move more zeros than it saves launches.
constexpr Index largest_packed_triangle = 2048;

// The most that an operand may take beside its matrix, and a multiply beside its result.
Index most_scratch(Job& job) { return std::min(job.pool().largest_buffer() / 8, Index{1} << 31); }

DeviceMatrix<std::byte> allocate_if_any(Job& job, Index bytes) {
  return bytes > 0 ? job.allocate<std::byte>(bytes) : DeviceMatrix<std::byte>{};
}

Index operand_bytes(const Multiplier& multiplier, Side side, Index rows, Index depth) {
  return multiplier.packing().packed_bytes(side, rows, depth) +
         multiplier.prepared_bytes(side, rows, {depth});
}

// A packed operand in memory of its own.
struct OwnPacked {
  DeviceMatrix<std::byte> memory;
  Packed packed;

  OwnPacked(Job& job, const Packing& packing, Side side, Index rows, Index depth)
      : memory(job.allocate<std::byte>(packing.packed_bytes(side, rows, depth))),
        packed(packing.packed(memory.data.buffer, side, depth)) {}
};

// The same, ready to be multiplied.
struct OwnOperand : OwnPacked {
  DeviceMatrix<std::byte> prepared;

  // Of factor times `source`, which has k along its rows, with zeros to the end of the sum.
  template <class T>
  OwnOperand(Job& job, const Multiplier& multiplier, Side side, T factor, const Resident<T>& source,
             const Sum& sum)
      : OwnPacked(job, multiplier.packing(), side, source.rows, sum.layers * sum.depth),
        prepared(allocate_if_any(job, multiplier.prepared_bytes(side, source.rows, sum))) {
    job.launch(multiplier.packing().pack(source, factor, packed, {.pads = true}), source, memory);
    multiplier.prepare(operand(), source.rows, sum,
                       [&](device::Launch step) { job.launch(std::move(step), prepared); });
  }

  Operand operand() const { return {packed, prepared.data.buffer}; }
};

template <class T>
DeviceMatrix<T> dense_copy(Job& job, const Resident<T>& a) {
  auto whole = job.allocate<T>(a.rows, a.cols);
  copy(job, a, whole);
  return whole;
}

// A result of few tiles would leave most of the device idle, so a deep sum is split among groups.
Sum sum_for(Job& job, const Multiplier& multiplier, Index rows, Index cols, Index depth) {
  const Packing& packing = multiplier.packing();
  const Index layers =
      std::min({job.device().description().compute_units / packing.tiles(rows, cols), depth / 256,
                most_scratch(job) / (multiplier.scratch_bytes(rows, cols, 1) + 1)});
  if (layers <= 1) return {depth};
  return {.depth = round_up(ceil_div(depth, layers), packing.tile().slice), .layers = layers};
}

template <class T>
void multiply_packed(Job& job, const Multiplier& multiplier, T alpha, const Resident<T>& a,
                     const Resident<T>& b, T beta, const Resident<T>& c) {
  Sum sum = sum_for(job, multiplier, c.rows, c.cols, a.cols);
  const OwnOperand left(job, multiplier, Side::left, T{1}, a, sum);
  const OwnOperand right(job, multiplier, Side::right, alpha, b.transposed(), sum);
  const Index one_grain = multiplier.scratch_bytes(multiplier.grain(), multiplier.grain(), 1);
  const auto scratch =
      allocate_if_any(job, std::min(multiplier.scratch_bytes(c.rows, c.cols, sum.layers),
                                    std::max(most_scratch(job), one_grain)));
  // `written` is all the memory of the result, with its layers.
  const auto multiply = [&](const Resident<T>& result, const Resident<T>& written) {
    multiplier.multiply(
        left.operand(), right.operand(), result, sum, {scratch.data.buffer, scratch.rows},
        [&](device::Launch step) { job.launch(std::move(step), written, scratch); });
  };
  if (sum.layers == 1) {
    sum.accumulates = beta != T{0};
    if (beta != T{0} && beta != T{1}) scale(job, beta, c);
    return multiply(c, c);
  }
  const auto sums = job.allocate<T>(c.rows, c.cols * sum.layers);
  const Resident<T> first = sums.col_block(c.all_cols());
  multiply(first, sums);
  add(job, 1, first, beta, c, sum.layers);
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

  const bool is_too_deep = a.cols > multiplier.deepest();
  const Index longest = is_too_deep ? a.cols : std::max({c.rows, c.cols, a.cols});
  const Index bytes = std::max(operand_bytes(multiplier, Side::left, c.rows, a.cols),
                               operand_bytes(multiplier, Side::right, c.cols, a.cols));
  const bool fits =
      bytes <= most_scratch(job) && std::max(c.rows, c.cols) <= longest_side && !is_too_deep;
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
  const Index order = a.rows;
  const Multiplier& multiplier = multiplier_for(job, type_of<T>, {order, b.cols, order / 2});
  const Packing& packing = multiplier.packing();

  // A multiplier that wants deep sums gets them from halves, and not block by block.
  const Index largest = multiplier.efficient_depth() > packing.diagonal_block()
                            ? 2 * packing.diagonal_block()
                            : largest_packed_triangle;
  const bool fits =
      order <= largest && operand_bytes(multiplier, Side::left, order, order) <= most_scratch(job);
  if (!fits && order > multiplier.grain()) {
    const auto [top, bottom] = halves(order, multiplier);
    trsm(job, a.block(top, top), b.row_block(top));
    gemm(job, multiplier, -1, dense(a.block(bottom, top)), b.row_block(top), 1,
         b.row_block(bottom));
    return trsm(job, a.block(bottom, bottom), b.row_block(bottom));
  }

  const OwnPacked triangle(job, packing, Side::left, order, order);
  job.launch(packing.pack(a, T{1}, triangle.packed), a, triangle.memory);
  const Index grain = multiplier.grain();
  const Index grains = most_scratch(job) / operand_bytes(multiplier, Side::right, grain, order);
  for (const Range cols : pieces(b.cols, std::clamp(grains * grain, grain, longest_side))) {
    const OwnPacked x(job, packing, Side::right, cols.size(), order);
    const auto [left, right, scratch] = Substitution::sizes(multiplier, order, order, cols.size());
    const std::array held{allocate_if_any(job, left), allocate_if_any(job, right),
                          allocate_if_any(job, scratch)};
    const std::array buffers{held[0].data.buffer, held[1].data.buffer, held[2].data.buffer};
    const Resident<T> block = dense(b.col_block(cols));
    const auto launch = [&](device::Launch step) {
      job.launch(std::move(step), block, x.memory, held[0], held[1], held[2]);
    };
    Substitution(multiplier, triangle.packed, a.structure == Structure::unit, x.packed, buffers,
                 launch)
        .solve(block, 0, T{1});
  }
}

#define INSTANTIATE(T)                                                                           \
  template void gemm(Job&, const Multiplier&, Factor<T>, const Resident<T>&, const Resident<T>&, \
                     Factor<T>, const Resident<T>&);                                             \
  template void trsm(Job&, const Resident<T>&, const Resident<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::resident
