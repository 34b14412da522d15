// The sizes are odd, and span several tiles, blocks and work-groups.
#include <cmath>

#include "cli/check.h"
#include "core/settings.h"
#include "resident/choice.h"
#include "stream/stream.h"

namespace ferryblas::cli {
namespace {

constexpr Index long_vector = 70'001;

template <template <class> class Operation, class T>
void run(const Operation<T>& operation) {
  Unfinished<T> unfinished;
  stream::run(operation, unfinished);
}

double scalar_error(Complex128 found, Complex128 right) {
  return error({1, 1, {found}}, {1, 1, {right}});
}

template <class T>
double product_error(const Matrix<T>& a, const Matrix<T>& b, T beta, const Matrix<T>& c) {
  const Dense right = 3.0 * (dense(a) * dense(b)) + Complex128(beta) * dense(c);
  run(Product<T>{3, a, b, beta, c});
  return error(dense(c), right);
}

template <class T>
double solve_error(Index order, Index cols) {
  const Array<T> a(order, order, 40);
  const Array<T> b(order, cols);
  const Dense right = 3.0 * dense(b);
  run(Solve<T>{3, a.part(upper_triangle), b});
  return error(dense(a.part(upper_triangle)) * dense(b), right);
}

template <class T>
double axpy() {
  const Array<T> x(long_vector, 1);
  const Array<T> y(long_vector, 1);
  const Dense right = 3.0 * dense(x) + dense(y);
  run(Elementwise<T>{Update::axpy, x, y, {3}});
  return error(dense(y), right);
}

template <class T>
double reductions() {
  Array<T> x(long_vector, 1);
  constexpr Index peak = 54'321;
  x.elements[peak] = -3;
  const Complex128 squares = (adjoint(dense(x)) * dense(x))(0, 0);
  const auto fold = [&](Fold kind) {
    return stream::run(Reduction<T>{kind, x.conjugated_if(true), x});
  };
  if (fold(Fold::abs_argmax).position != peak) return 1;
  return worse(scalar_error(fold(Fold::dot).value, squares),
               scalar_error(fold(Fold::norm).value, std::sqrt(squares)));
}

template <class T>
double gemv() {
  const auto of = [](const Matrix<T>& a) {
    return product_error<T>(a, Array<T>(a.cols, 1), 2, Array<T>(a.rows, 1));
  };
  return worse(worse(of(Array<T>(5, 3001)), of(Array<T>(301, 517).transposed())),
               of(Array<T>(301, 301).part(lower_triangle, Structure::symmetric)));
}

template <class T>
double gemm() {
  return product_error<T>(Array<T>(261, 139), Array<T>(277, 139).transposed().conjugated_if(true),
                          2, Array<T>(261, 277));
}

// Whatever FERRYBLAS_DOUBLE says. It is wrong, too, if no kernel for integers has passed its own
// check.
template <class T>
double gemm_from_integers() {
  struct AsBefore {
    std::string value = *settings().text("double");
    ~AsBefore() { change_setting("double", value); }
  } const as_before;
  change_setting("double", "integer");
  const Index before = resident::double_operations().integer;
  const double error = gemm<T>();
  return resident::double_operations().integer > before ? error : 1;
}

// Three products, whose operands lie side by side.
template <class T>
double gemm_batch() {
  constexpr Index m = 131, n = 9, k = 37, size = 3;
  const Array<T> a(m, size * k), b(k, size * n), c(m, size * n);
  const Product<T> first{3, a.col_block({0, k}), b.col_block({0, n}), 0, c.col_block({0, n})};
  const Batch<T> batch{{{first,
                         {nullptr, a.data, m * k},
                         {nullptr, b.data, k * n},
                         {nullptr, c.data, m * n},
                         {0, size}}}};
  Batch<T> rest = batch;
  Unfinished<T> unfinished;
  stream::run(rest, unfinished);
  double worst = 0;
  batch.for_each([&](const Product<T>& p) {
    worst = worse(worst, error(dense(p.c), 3.0 * (dense(p.a) * dense(p.b))));
  });
  return worst;
}

template <class T>
double trmm() {
  const Array<T> b(261, 75);
  return product_error<T>(Array<T>(261, 261).part(lower_triangle), b, 0, b);
}

}  // namespace

std::vector<Check> blas_checks(Type type) {
  return with_type(type, [=]<class T>(T) {
    const Check from_integers{"gemm from integers", gemm_from_integers<T>};
    if (is_double(type) && stream::device_lacks_doubles()) return std::vector{from_integers};
    std::vector<Check> checks{
        {"axpy", axpy<T>},       {"dot, nrm2, amax", reductions<T>},
        {"gemv, symv", gemv<T>}, {"trsv", [] { return solve_error<T>(601, 1); }},
        {"gemm", gemm<T>},       {"gemm_batch", gemm_batch<T>},
        {"trmm", trmm<T>},       {"trsm", [] { return solve_error<T>(301, 75); }}};
    if (is_double(type)) checks.push_back(from_integers);
    return checks;
  });
}

}  // namespace ferryblas::cli
