#include "lapack/lu/lu.h"

#include <cassert>

namespace ferryblas::lapack {
namespace {

constexpr Index narrow_panel = 128;
constexpr Index strip = 8;          // as lapack/lu/lu_strip.cl has it
constexpr Index group_columns = 8;  // as lapack/lu/lu.cl has it

enum class Order : std::int32_t { forwards, backwards };

std::int32_t as_int(Index x) { return static_cast<std::int32_t>(x); }

template <class T>
device::GroupKernel shared_step(Job& job, std::string_view name) {
  return job.kernel<T>({"group", "lu"}, name, 128);
}

// `a` starts at row `top` of the matrix in which the pivots count.
template <class T>
void swap_rows(Job& job, const Resident<T>& a, const Pivots& pivots, Index top,
               Order order = Order::forwards) {
  job.launch(shared_step<T>(job, "swap_rows"), {ceil_div(a.cols, group_columns), 1}, a, pivots,
             as_int(top), order);
}

template <class T>
void factor_panel(Job& job, const Resident<T>& a, const Pivots& pivots, Index top) {
  // A CPU's compiler takes long over many barriers, and gains nothing from unrolling them.
  const char* defines = job.device().description().is_gpu ? "-DUNROLLED" : "";
  const auto factor_strip = job.kernel<T>({"group", "lu_strip"}, "factor_strip", 1024, defines);
  const auto update = shared_step<T>(job, "update_panel");
  for (const Range k : pieces(a.cols, strip)) {
    const Range below{k.end, a.rows};
    const Range right{k.end, a.cols};
    job.launch(factor_strip, {1, 1}, a.row_block({k.begin, a.rows}), as_int(k.begin),
               as_int(k.size()), pivots.row_block(k), as_int(top + k.begin));
    job.launch(update,
               {ceil_div(below.size(), update.group), ceil_div(right.size(), group_columns)},
               a.block(below, k), a.block(k, right), a.block(below, right));
  }
}

template <class T>
void factor(Job& job, const Resident<T>& a, const Pivots& pivots, Index top, Index width) {
  for (const Range k : pieces(pivots.rows, width)) {
    const Range rows{k.begin, a.rows};
    const Range below{k.end, a.rows};
    const Range right{k.end, a.cols};

    // P [A11; A21] = [L11; L21] U11
    if (k.size() <= narrow_panel) {
      factor_panel(job, a.block(rows, k), pivots.row_block(k), top + k.begin);
    } else {
      factor(job, a.block(rows, k), pivots.row_block(k), top + k.begin, narrow_panel);
    }
    for (const Range cols : {Range{0, k.begin}, right}) {
      swap_rows(job, a.block(rows, cols), pivots.row_block(k), top + k.begin);
    }
    // U12 = inverse(L11) A12, and A22 -= L21 U12
    trsm(job, unit_lower(a.block(k, k)), a.block(k, right));
    gemm(job, -1, a.block(below, k), a.block(k, right), 1, a.block(below, right));
  }
}

}  // namespace

template <class T>
void getrf(Job& job, const Resident<T>& a, const Pivots& pivots) {
  assert((a.row_stride == 1 || a.rows == 1) && a.is_dense() &&
         pivots.rows == std::min(a.rows, a.cols));
  factor(job, a, pivots, 0, wide_panel<T>(job, pivots.rows));
}

template <class T>
void getrs(Job& job, Op op, const Resident<T>& lu, const Pivots& pivots, const Resident<T>& b) {
  if (op == Op::none) {
    swap_rows(job, b, pivots, 0);
    trsm(job, unit_lower(lu), b);
    trsm(job, upper(lu), b);
  } else {
    trsm(job, upper(lu).transposed().conjugated_if(op == Op::adjoint), b);
    trsm(job, unit_lower(lu).transposed().conjugated_if(op == Op::adjoint), b);
    swap_rows(job, b, pivots, 0, Order::backwards);
  }
}

#define INSTANTIATE(T)                                          \
  template void getrf(Job&, const Resident<T>&, const Pivots&); \
  template void getrs(Job&, Op, const Resident<T>&, const Pivots&, const Resident<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
