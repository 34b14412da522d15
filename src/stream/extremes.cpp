#include "stream/extremes.h"

#include <bit>
#include <cmath>
#include <cstdint>

#include "device/driver_use.h"

namespace ferryblas::stream {
namespace {

// The binary exponents of some values, apart from zeros, infinities and NaNs.
struct Exponents {
  int least = 1 << 20;
  int most = -(1 << 20);

  // Whether they are all of normal numbers, with room for a factor near one, after this shift.
  template <class T>
  bool fit(int shift) const {
    using Limits = std::numeric_limits<Real<T>>;
    return least + shift >= Limits::min_exponent && most + shift < Limits::max_exponent - 2;
  }
};

// Magnitudes rank as their bits do, and integers vectorize whatever the values are.
template <class R>
class Magnitudes {
 public:
  void add(const R* values, Index count) {
    for (Index i = 0; i < count; ++i) {
      const Bits size = std::bit_cast<Bits>(values[i]) & std::numeric_limits<Bits>::max();
      least_ = std::min(least_, size != 0 ? size : infinity);
      most_ = std::max(most_, size < infinity ? size : 0);
    }
  }

  Exponents exponents() const {
    if (most_ == 0) return {};
    return {std::ilogb(std::bit_cast<R>(least_)), std::ilogb(std::bit_cast<R>(most_))};
  }

 private:
  using Bits = std::conditional_t<sizeof(R) == 4, std::int32_t, std::int64_t>;
  static constexpr Bits infinity = std::bit_cast<Bits>(std::numeric_limits<R>::infinity());

  Bits least_ = infinity;
  Bits most_ = 0;
};

template <class T>
Exponents exponents_of(std::initializer_list<Matrix<const T>> views) {
  Magnitudes<Real<T>> found;
  const auto add = [&](const T* x, Index count) {
    found.add(reinterpret_cast<const Real<T>*>(x), count * parts(type_of<T>));
  };
  for (Matrix<const T> view : views) {
    if (const T one = 1; view.structure == Structure::unit) add(&one, 1);
    if (!view.is_column_major()) view = view.transposed();
    const bool is_contiguous = view.row_stride == 1 && view.row_growth == 0;
    for (Index j = 0; j < view.cols; ++j) {
      const Range rows = view.stored_rows({j, j + 1});
      for_each_piece(rows, is_contiguous ? view.rows : 1,
                     [&](Range run) { add(view.address(run.begin, j), run.size()); });
    }
  }
  return found.exponents();
}

// That of an extreme alpha, or else 0.
template <class T>
int extreme_exponent(T alpha) {
  const Real<T> size = std::max(std::abs(std::real(alpha)), std::abs(std::imag(alpha)));
  const int exponent = std::isfinite(size) && size != 0 ? std::ilogb(size) : 0;
  return std::abs(exponent) > std::numeric_limits<Real<T>>::max_exponent / 4 ? exponent : 0;
}

}  // namespace

// A power of two that leaves an operand in range makes every term what it truly is. Failing that,
// the reference's order is as good as any: it scales the second factor of a column-major product
// if the first lies by columns, and otherwise the sum.
template <class T>
std::array<AlphaSplit<T>, 2> split_alpha(const Product<T>& product) {
  const int exponent = extreme_exponent(product.alpha);
  if (exponent == 0) return {{{.rest = product.alpha}, {.rest = product.alpha2}}};
  using Place = Real<T> AlphaSplit<T>::*;
  const auto place_in_range = [&](const Matrix<const T>& a, const Matrix<const T>& b) -> Place {
    if (exponents_of({b}).template fit<T>(exponent)) return &AlphaSplit<T>::on_b;
    return exponents_of({a}).template fit<T>(exponent) ? &AlphaSplit<T>::on_a : nullptr;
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
  const Exponents pivots = exponents_of({diagonal});
  const Exponents b = exponents_of<T>({system.b});
  const Exponents unscaled{b.least - pivots.most, b.most - pivots.least};

  const Elementwise<T> scaling{Update::scale, system.b, system.b, {system.alpha}};
  const Solve<T> solving{1, system.a, system.b};
  if (!b.fit<T>(exponent) && unscaled.fit<T>(0)) return {solving, scaling};
  return {scaling, solving};
}

template <class T>
void refuse_subnormals(const device::Description& device,
                       std::initializer_list<Matrix<const T>> inputs,
                       std::initializer_list<T> factors) {
  if constexpr (!is_double(type_of<T>)) {
    if (!device.flushes_subnormals) return;
    const Matrix<const T> scalars{factors.begin(), std::ssize(factors), 1};
    const int least = std::min(exponents_of(inputs).least, exponents_of({scalars}).least);
    if (least >= std::ilogb(std::numeric_limits<float>::min())) return;
    throw device::Unavailable(device.name + " would take the subnormal numbers of this call for 0",
                              "subnormal input");
  }
}

#define INSTANTIATE(T)                                                    \
  template std::array<AlphaSplit<T>, 2> split_alpha(const Product<T>&);   \
  template Unfinished<T> steps_of(const Solve<T>&);                       \
  template void refuse_subnormals(const device::Description&,             \
                                  std::initializer_list<Matrix<const T>>, \
                                  std::initializer_list<T>);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)

}  // namespace ferryblas::stream
