#include "lapack/condition.h"

#include <cmath>

namespace ferryblas::lapack {
namespace {

// One estimator serves all types.
using Vector = std::vector<Complex128>;
using Operator = std::function<Vector(const Vector&)>;

double sum_of_magnitudes(const Vector& x) {
  double sum = 0;
  for (const Complex128 element : x) sum += std::abs(element);
  return sum;
}

Vector signs_of(Vector x) {
  for (Complex128& element : x) {
    const double size = std::abs(element);
    element = size > std::numeric_limits<double>::min() ? element / size : 1;
  }
  return x;
}

struct Estimate {
  double norm;
  Vector product;  // that showed it
};

// A lower bound, and nearly always within a factor of 3. Infinite if a product is not finite.
Estimate estimate_one_norm(Index n, const Operator& times, const Operator& adjoint_times) {
  constexpr int most_columns = 4;
  const auto order = static_cast<double>(n);
  bool is_finite = true;
  const auto size_of = [&](const Vector& x) {
    const double sum = sum_of_magnitudes(x);
    is_finite = is_finite && std::isfinite(sum);
    return sum;
  };

  // Climbs from the mean of the columns to the column that the gradient points at.
  Vector y = times(Vector(n, 1 / order));
  Estimate best{size_of(y), y};
  Vector signs;
  for (Index turn = 0, column = -1; turn < most_columns && n > 1 && is_finite; ++turn) {
    if (std::exchange(signs, signs_of(y)) == signs) break;
    const Vector gradient = adjoint_times(signs);
    size_of(gradient);
    const auto steepest =
        std::ranges::max_element(gradient, {}, [](Complex128 x) { return std::abs(x); });
    if (column >= 0 && std::abs(gradient[column]) == std::abs(*steepest)) break;
    column = steepest - gradient.begin();
    Vector unit(n);
    unit[column] = 1;
    y = times(unit);
    const double size = size_of(y);
    if (!(size > best.norm)) break;
    best = {size, y};
  }

  // This vector catches the matrices that are known to mislead the climb.
  if (n > 1 && is_finite) {
    Vector ramp(n);
    for (Index i = 0; i < n; ++i)
      ramp[i] = (i % 2 == 0 ? 1 : -1) * (1 + static_cast<double>(i) / (order - 1));
    y = times(ramp);
    if (const double size = size_of(y) / (1.5 * order); size > best.norm) best = {size, y};
  }
  if (!is_finite) best.norm = HUGE_VAL;
  return best;
}

template <class T>
T narrowed(Complex128 x) {
  if constexpr (is_complex<T>)
    return static_cast<T>(x);
  else
    return static_cast<T>(x.real());
}

template <class T>
std::vector<Resident<T>> adjoint_of(const std::vector<Resident<T>>& factors) {
  std::vector<Resident<T>> adjoints;
  for (const Resident<T>& factor : factors) adjoints.insert(adjoints.begin(), adjoint(factor));
  return adjoints;
}

template <class T>
Solver<T> by_triangles(Job& job, const std::vector<Resident<T>>& triangles) {
  return [&job, triangles](const Resident<T>& b) {
    for (const Resident<T>& triangle : triangles) trsm(job, triangle, b);
  };
}

// x -> scale inverse(a) x
template <class T>
Operator inverse_of(Job& job, const Solver<T>& solve, double scale) {
  return [&job, &solve, scale](const Vector& x) {
    std::vector<T> b;
    for (const Complex128 element : x) b.push_back(narrowed<T>(scale * element));
    const auto solution = job.upload(std::move(b));
    solve(solution);
    b = job.read(solution);
    return Vector(b.begin(), b.end());
  };
}

// 0 if a solution is not finite.
template <class T>
Real<T> estimate_reciprocal(Job& job, Index n, const Solver<T>& solve,
                            const Solver<T>& solve_adjoint, Real<T> norm_of_a, T* near_null) {
  // Halfway to the norm, both the right-hand sides and the solutions stay in range.
  const double scale = std::ldexp(1.0, std::ilogb(norm_of_a) / 2);
  const auto [estimate, solution] =
      estimate_one_norm(n, inverse_of(job, solve, scale), inverse_of(job, solve_adjoint, scale));
  if (near_null != nullptr) std::ranges::transform(solution, near_null, narrowed<T>);
  return estimate > 0 ? static_cast<Real<T>>(scale / norm_of_a / estimate) : 0;
}

}  // namespace

template <class T>
Real<T> reciprocal_condition(Job& job, Norm norm, std::vector<Resident<T>> triangles,
                             Real<T> norm_of_a, T* near_null) {
  if (std::isnan(norm_of_a)) return norm_of_a;
  if (norm_of_a == 0 || std::isinf(norm_of_a)) return 0;
  if (norm == Norm::infinity) triangles = adjoint_of(triangles);
  const Real<T> reciprocal =
      estimate_reciprocal(job, triangles.front().rows, by_triangles(job, triangles),
                          by_triangles(job, adjoint_of(triangles)), norm_of_a, near_null);
  if (reciprocal != 0) return reciprocal;
  for (const Resident<T>& triangle : triangles) {
    if (const Real<T> most = largest(job, triangle); std::isnan(most)) return most;
  }
  return 0;
}

template <class T>
Real<T> reciprocal_condition(Job& job, Index n, const Solver<T>& solve, Real<T> norm_of_a,
                             const Solver<T>& solve_adjoint) {
  if (!std::isfinite(norm_of_a)) return 1 / norm_of_a;
  return estimate_reciprocal<T>(job, n, solve, solve_adjoint ? solve_adjoint : solve, norm_of_a,
                                nullptr);
}

#define INSTANTIATE(T)                                                                      \
  template Real<T> reciprocal_condition(Job&, Norm, std::vector<Resident<T>>, Real<T>, T*); \
  template Real<T> reciprocal_condition(Job&, Index, const Solver<T>&, Real<T>, const Solver<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
