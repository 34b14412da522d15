#include "resident/self_check.h"

#include <cmath>
#include <random>

#include "resident/blas.h"

namespace ferryblas::resident {
namespace {

// As large as they can be for a sum of 128 products to be exact.
template <class T>
std::vector<T> whole_numbers(Index count, std::minstd_rand& random) {
  constexpr int limit = 1 << (std::numeric_limits<Real<T>>::digits - 7) / 2;
  std::vector<T> numbers(count);
  std::generate_n(reinterpret_cast<Real<T>*>(numbers.data()), count * parts(type_of<T>),
                  [&] { return static_cast<int>(random() % (2 * limit - 1)) - limit + 1; });
  return numbers;
}

// The first term of each sum is a huge number times zero, which only the integers notice. It makes
// them use their lowest digits. In three rows it makes them fail, so that the guard has to reject
// many elements of one tile, and few of another.
template <class T>
bool multiplies_exactly(Job& job, const Multiplier& multiplier, T /*type*/) {
  constexpr Index m = 131, n = 133, k = 53;
  const auto is_beyond_integers = [](Index i) { return i < 2 || i == m - 1; };
  std::minstd_rand random;
  std::vector<T> a = whole_numbers<T>(m * k, random);
  std::vector<T> b = whole_numbers<T>(k * n, random);
  for (Index i = 0; i < m; ++i) a[i] = is_beyond_integers(i) ? 0x1p100F : 0x1p61F;
  for (Index j = 0; j < n; ++j) b[j * k] = 0;

  std::vector<T> c;
  job.run([&] {
    const auto product = job.allocate<T>(m, n);
    gemm<T>(job, multiplier, 1, job.upload(Matrix<const T>{a.data(), m, k, 1, m}),
            job.upload(Matrix<const T>{b.data(), k, n, 1, k}), 0, product);
    c = job.read(product);
  });

  const bool leaves_rejects = multiplier.packing().has_soft_doubles();
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < m; ++i) {
      T exact = 0;
      for (Index l = 0; l < k; ++l) exact += times(a[i + l * m], b[l + j * k]);
      const bool is_in_a_crowd =
          j < 128 && (i < 128 / parts(type_of<T>) || (is_complex<T> && i >= 128));
      const bool may_be_left = leaves_rejects && (is_beyond_integers(i) || is_in_a_crowd);
      const T found = c[i + j * m];
      if (found != exact && !(may_be_left && std::isnan(std::real(found)))) return false;
    }
  }
  return true;
}

}  // namespace

bool multiplies_exactly(Job& job, const Multiplier& multiplier) {
  return with_type(multiplier.type(),
                   [&](auto zero) { return multiplies_exactly(job, multiplier, zero); });
}

}  // namespace ferryblas::resident
