// The cases of `ferryblas check`, and the plain arithmetic that judges them.
#pragma once

#include <vector>

#include "core/matrix.h"

namespace ferryblas::cli {

// A matrix in the widest type.
struct Dense {
  Index rows;
  Index cols;
  std::vector<Complex128> elements = std::vector<Complex128>(rows * cols);

  Complex128& operator()(Index i, Index j) { return elements[i + j * rows]; }
  Complex128 operator()(Index i, Index j) const { return elements[i + j * rows]; }
};

Dense operator*(const Dense& a, const Dense& b);
Dense operator*(Complex128 factor, Dense a);
Dense operator+(Dense a, const Dense& b);
Dense adjoint(const Dense& a);
Dense identity(Index order);

// The largest difference, relative to the largest element of `right`. NaN if one is.
double error(const Dense& found, const Dense& right);

// The larger error, or NaN.
double worse(double x, double y);

// Each call gives others. Their parts lie between -1 and 1, plus `diagonal` on the diagonal.
Dense random_matrix(Index rows, Index cols, double diagonal);

// All that a view stands for, stored or not.
template <class T>
Dense dense(const Matrix<T>& view) {
  Dense whole{view.rows, view.cols};
  for (Index j = 0; j < view.cols; ++j) {
    for (Index i = 0; i < view.rows; ++i) whole(i, j) = view(i, j);
  }
  return whole;
}

// A column-major view that owns its elements.
template <class T>
struct Array : Matrix<T> {
  std::vector<T> elements;

  Array(Index rows, Index cols, double diagonal = 0)
      : Matrix<T>{nullptr, rows, cols, 1, rows}, elements(rows * cols) {
    const Dense values = random_matrix(rows, cols, diagonal);
    for (Index e = 0; e < rows * cols; ++e) {
      const Complex128 x = values.elements[e];
      if constexpr (is_complex<T>) {
        elements[e] = static_cast<T>(x);
      } else {
        elements[e] = static_cast<T>(x.real());
      }
    }
    this->data = elements.data();
  }
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;

  Matrix<T> part(Band band, Structure structure = Structure::general) const {
    Matrix<T> view = *this;
    view.band = band;
    view.structure = structure;
    return view;
  }
};

// `run` computes on the device, and returns its error.
struct Check {
  const char* routines;
  double (*run)();
};

std::vector<Check> blas_checks(Type type);
std::vector<Check> lapack_checks(Type type);

}  // namespace ferryblas::cli
