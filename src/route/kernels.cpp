#include "route/kernels.h"

#include "lapack/eigen/eigen.h"
#include "lapack/orthogonal.h"
#include "lapack/solvers.h"
#include "stream/stream.h"

namespace ferryblas::route {
namespace {

// Its heavy diagonal makes it fit for any routine.
template <class T>
class Sample {
 public:
  explicit Sample(Index order) : order_(order), elements_(order * order, 1) {
    for (Index i = 0; i < order; ++i) elements_[i + i * order] = static_cast<Real<T>>(order + i);
  }

  Matrix<T> view(Band band = {}) { return {elements_.data(), order_, order_, 1, order_, band}; }
  Matrix<T> column() { return view().col_block({0, 1}); }

 private:
  Index order_;
  std::vector<T> elements_;
};

template <class T>
void rehearse(Kernels wanted, T /*type*/) {
  constexpr Index order = 131;  // more than one panel, and no multiple of a slice
  constexpr Index small_order = 35;
  Sample<T> a(small_order);
  Sample<T> b(small_order);
  Unfinished<T> unfinished;
  if ((wanted & kernels::vectors) != 0) {
    stream::run(Product<T>{1, a.view(), a.column(), 0, b.column()}, unfinished);
    stream::run(Elementwise<T>{Update::copy, a.column(), b.column()}, unfinished);
    stream::run(Reduction<T>{Fold::norm, a.column()});
  }
  if ((wanted & kernels::product) != 0) {
    stream::run(Product<T>{1, a.view(), a.view(), 0, b.view()}, unfinished);
  }
  if ((wanted & kernels::batch) != 0) {
    const Product<T> p{1, a.view(), a.view(), 0, b.view()};
    Batch<T> one{{{p, {&p.a.data}, {&p.b.data}, {&p.c.data}, {0, 1}}}};
    stream::run(one, unfinished);
  }
  if ((wanted & kernels::triangle) != 0) {
    stream::run(Product<T>{1, a.view(upper_triangle), b.view(), 0, b.view()}, unfinished);
    lapack::trtri(Sample<T>(order).view(lower_triangle));
  }
  if ((wanted & kernels::lu) != 0) {
    std::vector<std::int32_t> pivots(order);
    lapack::getrf(Sample<T>(order).view(), {pivots.data(), false});
  }
  if ((wanted & kernels::cholesky) != 0) lapack::potrf(Sample<T>(order).view(lower_triangle));
  if ((wanted & kernels::qr) != 0)
    lapack::geqrf(Sample<T>(order).view(), Sample<T>(order).column());
  Sample<Real<T>> values(small_order);
  if ((wanted & kernels::eigen) != 0) {
    Index found = 0;
    lapack::heev<T>(a.view(lower_triangle), Range{0, small_order}, found, values.view().data,
                    b.view());
  }
  if ((wanted & kernels::svd) != 0) {
    lapack::gesvd<T>(a.view(), values.column(), b.view(), Sample<T>(small_order).view());
  }
}

}  // namespace

void rehearse(Type type, Kernels wanted) {
  with_type(type, [&](auto zero) { rehearse(wanted, zero); });
}

}  // namespace ferryblas::route
