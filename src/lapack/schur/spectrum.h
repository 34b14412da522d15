// What the three middle diagonals of a Hessenberg matrix tell. h(i, j) gives its elements.
#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include "core/range.h"

namespace ferryblas::lapack {

using Eigenvalues = std::vector<Complex128>;

// Of the caller's type, whatever the host computes in.
struct Precision {
  double epsilon;
  double tiny;  // an element below it is negligible beside anything

  template <class T>
  static Precision of(Index order) {
    using Limits = std::numeric_limits<Real<T>>;
    return {Limits::epsilon(),
            double{Limits::min()} / Limits::epsilon() * static_cast<double>(order)};
  }
};

inline double abs1(Complex128 x) { return std::abs(x.real()) + std::abs(x.imag()); }
inline double abs1(double x) { return std::abs(x); }

// Whether h(k, k - 1) may be set to zero, by Ahues and Tisseur's test, which spares the small
// eigenvalues of a graded matrix.
bool is_split_at(const auto& h, Index k, Range rows, Precision precision) {
  const double below = abs1(h(k, k - 1));
  if (below <= precision.tiny) return true;
  double beside = abs1(h(k - 1, k - 1)) + abs1(h(k, k));
  if (beside == 0) {
    if (rows.contains(k - 2)) beside += abs1(h(k - 1, k - 2));
    if (rows.contains(k + 1)) beside += abs1(h(k + 1, k));
  }
  if (!(below <= precision.epsilon * beside)) return false;
  const double above = abs1(h(k - 1, k)), last = abs1(h(k, k));
  const double gap = abs1(h(k - 1, k - 1) - h(k, k));
  const double unit = std::max(below, above) + std::max(last, gap);
  const auto product = [&](double x, double y) { return std::min(x, y) * (std::max(x, y) / unit); };
  return product(below, above) <= std::max(precision.tiny, precision.epsilon * product(last, gap));
}

// The first row of the last block that does not split.
Index last_split(const auto& h, Range rows, Precision precision) {
  Index k = rows.end - 1;
  while (k > rows.begin && !is_split_at(h, k, rows, precision)) --k;
  return k;
}

// The size of the imaginary parts of a real Schur form's 2 x 2 block that starts in row k.
double imaginary_part(const auto& t, Index k) {
  return std::sqrt(abs1(t(k, k + 1))) * std::sqrt(abs1(t(k + 1, k)));
}

// Of a Schur form. A pair has its positive imaginary part first.
Eigenvalues eigenvalues_of(const auto& t, Range rows) {
  Eigenvalues values;
  for (Index k = rows.begin; k < rows.end; ++k) {
    values.emplace_back(t(k, k));
    if (k + 1 == rows.end || abs1(t(k + 1, k)) == 0) continue;
    values.back().imag(imaginary_part(t, k++));
    values.push_back(std::conj(values.back()));
  }
  return values;
}

}  // namespace ferryblas::lapack
