#include "lapack/build_ahead.h"

#include "lapack/self_check.h"
#include "stream/stream.h"

namespace ferryblas::lapack {
namespace {

template <class T>
void build_blas_kernels(Kernels wanted) {
  using self_check::Array;
  constexpr Index order = 35;  // no multiple of a slice
  const Array<T> a(order, order);
  const Array<T> b(order, order);
  Unfinished<T> unfinished;
  if ((wanted & kernels::vectors) != 0) {
    const Matrix<T> x = a.col_block({0, 1}), y = b.col_block({0, 1});
    stream::run(Product<T>{1, a, x, 0, y}, unfinished);
    stream::run(Elementwise<T>{Update::copy, x, y}, unfinished);
    stream::run(Reduction<T>{Fold::norm, x});
  }
  const Product<T> product{1, a, a, 0, b};
  if ((wanted & kernels::product) != 0) stream::run(product, unfinished);
  if ((wanted & kernels::batch) != 0) {
    Batch<T> one{{{product, {&product.a.data}, {&product.b.data}, {&product.c.data}, {0, 1}}}};
    stream::run(one, unfinished);
  }
  if ((wanted & kernels::triangle) != 0) {
    stream::run(Product<T>{1, a.part(upper_triangle), b, 0, b}, unfinished);
    constexpr Index two_panels = 131;
    const Array<T> triangle(two_panels, two_panels, 100), x(two_panels, order);
    stream::run(Solve<T>{2, triangle.part(lower_triangle), x}, unfinished);
  }
}

}  // namespace

void build_kernels(Type type, Kernels wanted) {
  with_type(type, [&]<class T>(T) { build_blas_kernels<T>(wanted); });
  for (const auto& [set, check] : self_check::families) {
    if ((wanted & set) != 0) check.run(type, check.least_order);
  }
}

}  // namespace ferryblas::lapack
