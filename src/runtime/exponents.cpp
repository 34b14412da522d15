#include "runtime/exponents.h"

#include <bit>
#include <cmath>
#include <cstdint>

#include "device/driver_use.h"

namespace ferryblas::runtime {
namespace {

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

}  // namespace

template <class T>
Exponents exponents_of(Matrix<const T> view) {
  Magnitudes<Real<T>> found;
  const auto add = [&](const T* x, Index count) {
    found.add(reinterpret_cast<const Real<T>*>(x), count * parts(type_of<T>));
  };
  if (const T one = 1; view.structure == Structure::unit) add(&one, 1);
  if (!view.is_column_major()) view = view.transposed();
  const bool is_contiguous = view.row_stride == 1 && view.row_growth == 0;
  for (Index j = 0; j < view.cols; ++j) {
    for_each_piece(view.stored_rows({j, j + 1}), is_contiguous ? view.rows : 1,
                   [&](Range run) { add(view.address(run.begin, j), run.size()); });
  }
  return found.exponents();
}

template <class T>
void refuse_subnormals(const device::Description& device,
                       std::initializer_list<Matrix<const T>> inputs,
                       std::initializer_list<T> factors) {
  if (is_double(type_of<T>) || !device.flushes_subnormals) return;
  int least = exponents_of<T>({factors.begin(), std::ssize(factors), 1}).least;
  for (const Matrix<const T>& input : inputs) least = std::min(least, exponents_of(input).least);
  if (least >= std::ilogb(std::numeric_limits<float>::min())) return;
  throw device::Unavailable(device.name + " would take the subnormal numbers of this call for 0",
                            "subnormal input");
}

#define INSTANTIATE(T)                                                    \
  template Exponents exponents_of(Matrix<const T>);                       \
  template void refuse_subnormals(const device::Description&,             \
                                  std::initializer_list<Matrix<const T>>, \
                                  std::initializer_list<T>);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::runtime
