#include "stream/alpha.h"

#include <cmath>

#include "runtime/exponents.h"

namespace ferryblas::stream {
namespace {

using runtime::Exponents;
using runtime::exponents_of;

// That of an extreme alpha, or else 0.
template <class T>
int extreme_exponent(T alpha) {
  const Real<T> size = std::max(std::abs(std::real(alpha)), std::abs(std::imag(alpha)));
  const int exponent = std::isfinite(size) && size != 0 ? std::ilogb(size) : 0;
  return std::abs(exponent) > std::numeric_limits<Real<T>>::max_exponent / 4 ? exponent : 0;
}

}  // namespace

template <class T>
bool is_extreme(T alpha) {
  return extreme_exponent(alpha) != 0;
}

// A power of two that leaves an operand in range makes every term what it truly is. Failing that,
// the reference's order is as good as any: it scales the second factor of a column-major product
// if the first lies by columns, and otherwise the sum.
template <class T>
std::array<AlphaSplit<T>, 2> split_alpha(const Product<T>& product) {
  const int exponent = extreme_exponent(product.alpha);
  if (exponent == 0) return {{{.rest = product.alpha}, {.rest = product.alpha2}}};
  using Place = Real<T> AlphaSplit<T>::*;
  const auto place_in_range = [&](const Matrix<const T>& a, const Matrix<const T>& b) -> Place {
    if (exponents_of(b).template fit<T>(exponent)) return &AlphaSplit<T>::on_b;
    return exponents_of(a).template fit<T>(exponent) ? &AlphaSplit<T>::on_a : nullptr;
  };
  std::array places{place_in_range(product.a, product.b), place_in_range(product.a2, product.b2)};
  if (places[0] == nullptr || places[1] == nullptr) {
    const bool by_columns = product.c.is_column_major();
    const Matrix<const T> first = by_columns ? product.a : product.b.transposed();
    const Place second = by_columns ? &AlphaSplit<T>::on_b : &AlphaSplit<T>::on_a;
    places.fill(std::abs(first.row_stride) == 1 || first.cols == 1 ? second
                                                                   : &AlphaSplit<T>::on_sum);
  }
  const Real<T> power = std::ldexp(Real<T>{1}, exponent);
  std::array<AlphaSplit<T>, 2> splits{
      {{.rest = product.alpha / power}, {.rest = product.alpha2 / power}}};
  for (const int term : {0, 1}) splits[term].*places[term] = power;
  return splits;
}

// Alpha comes first, as it mostly does in the reference, unless only the other order stays in
// range.
template <class T>
Unfinished<T> steps_of(const Solve<T>& system) {
  const int exponent = extreme_exponent(system.alpha);
  if (exponent == 0) return {system};
  Matrix<const T> diagonal = system.a;
  if (diagonal.structure == Structure::unit) diagonal.rows = 0;
  diagonal.band = {0, 0};
  const Exponents pivots = exponents_of(diagonal);
  const Exponents b = exponents_of<T>(system.b);
  const Exponents unscaled{b.least - pivots.most, b.most - pivots.least};

  const Elementwise<T> scaling{Update::scale, system.b, system.b, {system.alpha}};
  const Solve<T> solving{1, system.a, system.b};
  if (!b.fit<T>(exponent) && unscaled.fit<T>(0)) return {solving, scaling};
  return {scaling, solving};
}

#define INSTANTIATE(T)                                                  \
  template bool is_extreme(T);                                          \
  template std::array<AlphaSplit<T>, 2> split_alpha(const Product<T>&); \
  template Unfinished<T> steps_of(const Solve<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::stream
