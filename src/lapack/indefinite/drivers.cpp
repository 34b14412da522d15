#include "lapack/indefinite/drivers.h"

#include "lapack/condition.h"
#include "lapack/driver.h"
#include "lapack/finite.h"
#include "lapack/indefinite/ldl.h"

namespace ferryblas::lapack {
namespace {

// Turns the pivots of an upper triangle into those of the reversed matrix, and back.
BlockPivots reversed_unless(bool is_lower, BlockPivots pivots) {
  if (is_lower) return pivots;
  const std::int32_t end = std::ssize(pivots) + 1;
  std::ranges::reverse(pivots);
  for (std::int32_t& pivot : pivots) pivot = (pivot < 0 ? -end : end) - pivot;
  return pivots;
}

template <class T>
BlockPivots given_pivots(const Matrix<T>& half, Integers pivots) {
  BlockPivots given(half.rows);
  for (Index i = 0; i < half.rows; ++i) given[i] = std::clamp(pivots.get(i), -half.rows, half.rows);
  return reversed_unless(half.is_lower(), std::move(given));
}

// The place of the first 1 x 1 pivot that is zero, in the order of the elimination, or 0.
template <class T>
Index first_zero_block(const Matrix<const T>& diagonal, bool is_lower, Integers pivots) {
  for (Index step = 0; step < diagonal.rows; ++step) {
    const Index i = is_lower ? step : diagonal.rows - 1 - step;
    if (pivots.get(i) > 0 && diagonal(i, 0) == T{0}) return i + 1;
  }
  return 0;
}

// The triangle crosses as it lies, and has its structure again on the device.
template <class T>
auto upload_factors(Job& job, const Matrix<T>& half) {
  auto a = job.allocate<std::remove_const_t<T>>(half.rows, half.cols);
  a.band = half.band;
  job.upload(with_band(half, half.band), a);
  a.structure = half.structure;
  return a;
}

template <class T>
void download_factors(Job& job, const Resident<T>& a, const Matrix<T>& half) {
  job.download(with_band(a, a.band), with_band(half, half.band));
}

}  // namespace

template <class T>
Index sysv(const Matrix<T>& half, Integers pivots, const Matrix<T>& host_b) {
  return on_device<T>([&](Job& job) {
    const Index n = half.rows;
    const auto a = upload_factors(job, half);
    const auto b = job.upload(host_b), diagonal = job.allocate<T>(n);
    const BlockPivots chosen = sytrf<T>(job, a);
    BlockPivots told = reversed_unless(half.is_lower(), chosen);
    copy<T>(job, diagonal_of(a), diagonal);
    const std::vector<T> d = job.read(diagonal);
    const Index info = first_zero_block<T>({d.data(), n, 1}, half.is_lower(), {told.data(), false});
    const bool solves = info == 0 && !b.empty();
    if (solves) Ldl<T>(job, a, chosen).solve(b);
    decline_unless_finite(job, a, b);
    deliver(job, [&] {
      download_factors<T>(job, a, half);
      if (solves) job.download(b, host_b);
    });
    for (Index i = 0; i < n; ++i) pivots.set(i, told[i]);
    return info;
  });
}

template <class T>
void sytrs(const Matrix<const T>& half, Integers pivots, const Matrix<T>& host_b) {
  on_device<T>([&](Job& job) {
    const auto a = upload_factors(job, half);
    const auto b = job.upload(host_b);
    Ldl<T>(job, a, given_pivots(half, pivots)).solve(b);
    decline_unless_finite(job, a, b);
    deliver(job, [&] { job.download(b, host_b); });
  });
}

template <class T>
Index sytri(const Matrix<T>& half, Integers pivots) {
  const Index info = first_zero_block<T>(diagonal_of(half), half.is_lower(), pivots);
  if (info != 0) return info;
  on_device<T>([&](Job& job) {
    const auto a = upload_factors(job, half);
    decline_unless_finite(job, a);
    Ldl<T>(job, a, given_pivots(half, pivots)).invert(a);
    decline_unless_finite(job, a);
    deliver(job, [&] { download_factors<T>(job, a, half); });
  });
  return 0;
}

template <class T>
Real<T> sycon(const Matrix<const T>& half, Integers pivots, Real<T> norm_of_a) {
  if (first_zero_block(diagonal_of(half), half.is_lower(), pivots) != 0) return 0;
  decline_unless_finite(norm_of_a);
  return on_device<T>([&](Job& job) {
    const auto a = upload_factors(job, half);
    if (!decline_unless_finite(job, a)) return std::numeric_limits<Real<T>>::quiet_NaN();
    const Ldl<T> factors(job, a, given_pivots(half, pivots));
    const auto solve = [&](const Resident<T>& b) { factors.solve(b); };
    return reciprocal_condition<T>(job, half.rows, solve, norm_of_a);
  });
}

#define INSTANTIATE(T)                                                     \
  template Index sysv(const Matrix<T>&, Integers, const Matrix<T>&);       \
  template void sytrs(const Matrix<const T>&, Integers, const Matrix<T>&); \
  template Index sytri(const Matrix<T>&, Integers);                        \
  template Real<T> sycon(const Matrix<const T>&, Integers, Real<T>);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
