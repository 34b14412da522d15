// matmul's loop, for stacks. A single product, or a large one, loses nothing on its way to gemm.
#pragma once

#include "numpy/loop.h"

namespace ferryblas::numpy {

// Whether it lies as an operand of gemm does, by rows or by columns.
template <class T>
bool has_leading_dimension(const Matrix<T>& a) {
  return (a.row_stride == 1 && a.col_stride >= a.rows) ||
         (a.col_stride == 1 && a.row_stride >= a.cols);
}

// Whether the members' rows follow each other as those of one tall matrix do.
template <class T>
bool is_one_matrix(const Stack<T>& a) {
  return a.first.col_stride == 1 && a.stride == a.first.rows * a.first.row_stride;
}

// NumPy gives such a product to syrk, and so makes it exactly symmetric.
template <class T>
bool is_gram_matrix(const Matrix<T>& a, const Matrix<T>& b) {
  return a.data == b.data && a.rows == b.cols && a.row_stride == b.col_stride &&
         a.col_stride == b.row_stride;
}

template <class T>
bool matmul(const Loop& loop) {
  constexpr Index largest_bytes = Index{2} << 20;  // of a member: several must fit a transfer
  constexpr Index least_extent = 8;                // below which a product is all copying
  const Index count = loop.count();
  if (count < 2) return false;
  const Index m = loop.rows(2), n = loop.cols(2), k = loop.cols(0);
  const Index least = std::min({m, n, k});
  if (least < 2 || std::max({m * n, m * k, k * n}) * Index{sizeof(T)} > largest_bytes) return false;
  const Shape shape{m, n, k * count};
  if (!loop.may_route(least < least_extent || route::is_small(shape, type_of<T>))) return false;

  const auto a = loop.stack<const T>(0), b = loop.stack<const T>(1);
  const auto c = loop.stack<T>(2);
  if (!has_leading_dimension(a.first) || !has_leading_dimension(b.first) ||
      !has_leading_dimension(c.first) || is_gram_matrix(a.first, b.first)) {
    return false;
  }
  route::Call call = loop.call();
  const auto by_numpy = [&] { loop.by_numpy({0, count}); };
  Product<T> product{1, a.first, b.first, 0, c.first};
  if (b.stride == 0 && is_one_matrix(a) && is_one_matrix(c)) {
    product.a.rows = product.c.rows = m * count;
    route::route_call(call, {m * count, n, k}, product, by_numpy);
  } else {
    const Group<T> group{product,
                         {nullptr, a.first.data, a.stride},
                         {nullptr, b.first.data, b.stride},
                         {nullptr, c.first.data, c.stride},
                         {0, count}};
    route::route_call(call, shape, Batch<T>{{group}}, by_numpy);
  }
  return true;
}

}  // namespace ferryblas::numpy
