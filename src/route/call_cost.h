// How much arithmetic and data an operation amounts to. All in integers, which raise no flag.
#pragma once

#include <bit>
#include <optional>
#include <tuple>

#include "core/batch.h"
#include "core/stored.h"
#include "lapack/cost.h"
#include "route/call.h"

namespace ferryblas::route {

using lapack::Kernels, lapack::SolverCost;
namespace kernels = lapack::kernels;

struct CallCost {
  Type type = Type::d;  // that the arithmetic is in
  bool is_level3 = false;
  Index operations = 0;  // real additions and multiplications
  Index bytes_in = 0;    // of the inputs, each once
  Index bytes_out = 0;
  Index rows = 0;  // of the output
  Index cols = 0;
  Index chain = 0;       // rows that must be solved one after the other
  unsigned variant = 0;  // tells apart layouts and strides that may run at different speeds
  std::optional<SolverCost> solver = {};  // of a LAPACK routine
  bool has_triangle = false;              // as a factor, or to solve with
  Index batched = 0;  // about how many outputs of these rows and columns a batch has

  Index outputs() const { return std::max<Index>(batched, 1); }
  bool is_small(Shape shape) const {
    return (solver ? is_small_solver : route::is_small)(shape, type);
  }

  Kernels kernels() const {
    if (batched > 0) return kernels::product | kernels::batch;
    if (solver) return kernels::product | kernels::triangle | solver->kernels;
    return !is_level3 ? kernels::vectors
                      : kernels::product | (has_triangle ? kernels::triangle : 0);
  }
};

template <class... Views>
unsigned variant_of(const Views&... views) {
  unsigned variant = 0;
  ((variant = variant * 4 + (views.row_stride == 1) * 2 + views.is_lower()), ...);
  return variant;
}

template <class T>
inline constexpr Index operations_per_term = is_complex<T> ? 8 : 2;

template <class T>
CallCost cost_of(const Product<T>& p) {
  const Index a = stored_count(p.a);
  const Index b = stored_count(p.b);
  const Index c = stored_count(p.c);
  Index terms = c * p.a.cols * (p.has_second_term() ? 2 : 1);
  if (!p.a.is_dense()) terms = a * p.c.cols * (p.a.is_mirrored() ? 2 : 1);
  if (!p.b.is_dense()) terms = b * p.c.rows * (p.b.is_mirrored() ? 2 : 1);
  const bool is_level3 = std::min({p.c.rows, p.c.cols, p.a.cols}) > 1;
  return {.type = type_of<T>,
          .is_level3 = is_level3,
          .operations = terms * operations_per_term<T>,
          .bytes_in = (a + b) * size_of(type_of<T>),
          .bytes_out = c * size_of(type_of<T>),
          .rows = p.c.rows,
          .cols = p.c.cols,
          .variant = variant_of(p.a, p.b, p.c) * 2 + (p.beta == T{0}),
          .has_triangle = is_triangle(p.a) || is_triangle(p.b)};
}

// The shape is that of the group with most to do.
template <class T>
CallCost cost_of(const Batch<T>& batch) {
  CallCost sum{.type = type_of<T>, .is_level3 = true};
  Index most = 0, in_each = 1;
  for (const Group<T>& group : batch.groups) {
    const CallCost each = cost_of(group.pattern);
    const Index size = group.members.size();
    sum.operations += size * each.operations;
    sum.bytes_in += size * each.bytes_in;
    sum.bytes_out += size * each.bytes_out;
    if (size * each.operations <= most) continue;
    most = size * (in_each = each.operations);
    std::tie(sum.rows, sum.cols, sum.variant) = std::tie(each.rows, each.cols, each.variant);
  }
  sum.batched = sum.operations / in_each;
  return sum;
}

template <class T>
CallCost cost_of(const Solve<T>& s) {
  const Index a = stored_count(s.a);
  const Index b = stored_count(s.b);
  return {.type = type_of<T>,
          .is_level3 = s.b.cols > 1,
          .operations = a * s.b.cols * operations_per_term<T>,
          .bytes_in = (a + b) * size_of(type_of<T>),
          .bytes_out = b * size_of(type_of<T>),
          .rows = s.b.rows,
          .cols = s.b.cols,
          .chain = s.a.rows,
          .variant = variant_of(s.a, s.b),
          .has_triangle = true};
}

template <class T>
CallCost cost_of(const Elementwise<T>& e) {
  const Index count = stored_count(e.y);
  const bool writes_x = e.kind == Update::swap || e.kind == Update::rotate;
  const bool reads_y = writes_x || e.kind == Update::axpy || e.kind == Update::axpby;
  const bool computes = e.kind != Update::copy && e.kind != Update::swap;
  return {.type = type_of<T>,
          .operations = computes ? count * operations_per_term<T> : 0,
          .bytes_in = count * size_of(type_of<T>) * (reads_y ? 2 : 1),
          .bytes_out = count * size_of(type_of<T>) * (writes_x ? 2 : 1),
          .chain = e.y.row_stride == 0 || (writes_x && e.x.row_stride == 0) ? count : 0,
          .variant = variant_of(e.x, e.y)};
}

template <class T>
CallCost cost_of(const Reduction<T>& r) {
  return {.type = r.kind == Fold::wide_dot ? Type::d : type_of<T>,
          .operations = r.x.rows * operations_per_term<T>,
          .bytes_in = (r.x.rows + r.y.rows) * size_of(type_of<T>),
          .variant = variant_of(r.x, r.y)};
}

// Options that change the arithmetic much, such as asking for vectors, make another variant.
inline CallCost cost_of(Type type, const SolverCost& solver) {
  const Index terms = solver.factor_terms + solver.product_terms;
  return {.type = type,
          .is_level3 = true,
          .operations = terms * 2 * parts(type) * parts(type),
          .bytes_in = solver.uploaded * size_of(type),
          .bytes_out = solver.downloaded * size_of(type),
          .variant = static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(terms))),
          .solver = solver};
}

}  // namespace ferryblas::route
