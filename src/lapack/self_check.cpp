#include "lapack/self_check.h"

#include <atomic>
#include <cmath>
#include <random>

namespace ferryblas::lapack::self_check {

Dense operator*(const Dense& a, const Dense& b) {
  Dense c{a.rows, b.cols};
  for (Index j = 0; j < b.cols; ++j) {
    for (Index k = 0; k < a.cols; ++k) {
      const Complex128 factor = b(k, j);
      for (Index i = 0; i < a.rows; ++i) c(i, j) += times(a(i, k), factor);
    }
  }
  return c;
}

Dense operator*(Complex128 factor, Dense a) {
  for (Complex128& x : a.elements) x *= factor;
  return a;
}

Dense operator+(Dense a, const Dense& b) {
  for (std::size_t e = 0; e < a.elements.size(); ++e) a.elements[e] += b.elements[e];
  return a;
}

Dense adjoint(const Dense& a) {
  return dense(
      Matrix<const Complex128>{a.elements.data(), a.cols, a.rows, a.rows, 1}.conjugated_if(true));
}

Dense identity(Index order) {
  Dense a{order, order};
  for (Index i = 0; i < order; ++i) a(i, i) = 1;
  return a;
}

double worse(double x, double y) { return x > y || std::isnan(x) ? x : y; }

double error(const Dense& found, const Dense& right) {
  double difference = 0;
  double size = 0;
  for (std::size_t e = 0; e < right.elements.size(); ++e) {
    difference = worse(difference, std::norm(found.elements[e] - right.elements[e]));
    size = std::max(size, std::norm(right.elements[e]));
  }
  return difference == 0 ? 0 : std::sqrt(difference / size);
}

double orthogonal_error(const Dense& q, const Dense& r, const Dense& a) {
  return worse(error(q * r, a), error(adjoint(q) * q, identity(q.cols)));
}

Dense random_matrix(Index rows, Index cols, double diagonal) {
  static constinit std::atomic<unsigned> calls{0};
  std::mt19937 random(++calls);
  std::uniform_real_distribution<double> part(-1, 1);
  Dense a{rows, cols};
  for (Complex128& x : a.elements) x = {part(random), part(random)};
  for (Index i = 0; i < std::min(rows, cols); ++i) a(i, i) += diagonal;
  return a;
}

}  // namespace ferryblas::lapack::self_check
