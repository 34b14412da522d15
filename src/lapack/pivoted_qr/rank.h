// The rank of a triangle, by Bischof's incremental estimate of its condition, as gelsy finds it.
#pragma once

#include <cmath>
#include <vector>

#include "core/matrix.h"

namespace ferryblas::lapack {

// A unit vector x that makes |x^H r| large, or small, for the leading part of an upper triangle r.
template <class T>
class ExtremeDirection {
 public:
  ExtremeDirection(bool seeks_largest, double corner)
      : seeks_largest_(seeks_largest), size_(corner) {}

  // Takes in the next column, and returns |x^H r|. The new vector is the best combination of (x, 0)
  // and (0, 1): a left singular vector of [size alpha; 0 gamma].
  double extend(const T* column) {
    Wide alpha = 0;
    for (std::size_t i = 0; i < x_.size(); ++i) alpha += times(conjugate(x_[i]), Wide{column[i]});
    const Wide gamma = column[x_.size()];
    const double f = size_, g = std::abs(alpha), h = std::abs(gamma);
    const double most = (std::hypot(f + h, g) + std::hypot(f - h, g)) / 2;
    if (most == 0) return x_.emplace_back(0), 0;

    const double p = f / most, q = g / most, r = h / most;
    const double angle = std::atan2(2 * q * r, (p - r) * (p + r) + q * q) / 2;
    const double of_old = seeks_largest_ ? std::cos(angle) : -std::sin(angle);
    const double of_new = seeks_largest_ ? std::sin(angle) : std::cos(angle);
    const Wide factor = of_old * (g == 0 ? 1 : alpha / g);
    for (Wide& element : x_) element = times(factor, element);
    x_.push_back(of_new * (h == 0 ? 1 : gamma / h));
    return size_ = seeks_largest_ ? most : std::min(f, h) * std::max(p, r);
  }

 private:
  using Wide = std::conditional_t<is_complex<T>, Complex128, double>;

  bool seeks_largest_;
  double size_;
  std::vector<Wide> x_{1};
};

// The largest order up to which the estimated condition of a column-major r is within 1 / rcond.
template <class T>
Index estimated_rank(const Matrix<const T>& r, double rcond) {
  const double corner = std::abs(r(0, 0));
  if (corner == 0) return 0;
  ExtremeDirection<T> largest(true, corner), smallest(false, corner);
  Index rank = 1;
  for (; rank < r.rows; ++rank) {
    const T* const column = r.address(0, rank);
    if (!(largest.extend(column) * rcond <= smallest.extend(column))) break;
  }
  return rank;
}

}  // namespace ferryblas::lapack
