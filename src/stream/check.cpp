#include "stream/check.h"

#include <random>

#include "stream/product.h"

namespace ferryblas::stream {
namespace {

template <class T>
std::vector<T> small_whole_numbers(Index count, std::minstd_rand& random) {
  std::vector<T> numbers(count);
  auto* part = reinterpret_cast<Real<T>*>(numbers.data());
  std::generate_n(part, count * parts(type_of<T>),
                  [&] { return static_cast<int>(random() % 63) - 31; });
  return numbers;
}

template <class T>
bool multiplies_exactly(Station& station, const Multiplier& multiplier, T /*type*/) {
  constexpr Index m = 131;
  constexpr Index n = 133;
  constexpr Index k = 53;
  std::minstd_rand random;
  const std::vector<T> a = small_whole_numbers<T>(m * k, random);
  const std::vector<T> b = small_whole_numbers<T>(k * n, random);
  std::vector<T> c(m * n);
  const Product<T> product{
      1, {a.data(), m, k, 1, m}, {b.data(), k, n, 1, k}, 0, {c.data(), m, n, 1, m}};
  Trip trip(station, 0);
  trip.perform([&] { multiply(trip, multiplier, product); });

  for (Index j = 0; j < n; ++j) {
    for (Index l = 0; l < k; ++l) {
      for (Index i = 0; i < m; ++i) c[i + j * m] -= times(a[i + l * m], b[l + j * k]);
    }
  }
  return c == std::vector<T>(m * n);
}

}  // namespace

bool multiplies_exactly(Station& station, const Multiplier& multiplier) {
  return with_type(multiplier.type(),
                   [&](auto zero) { return multiplies_exactly(station, multiplier, zero); });
}

}  // namespace ferryblas::stream
