// Each family's check of itself, and the plain arithmetic that judges it.
#pragma once

#include <array>
#include <vector>

#include "core/matrix.h"
#include "lapack/kernel_sets.h"

namespace ferryblas::lapack::self_check {

struct SelfCheck {
  const char* routines;

  // From this order on, the check builds every program that a call of the family may need.
  Index least_order;

  // Solves problems of about that order on the device, and returns the largest relative error.
  double (*run)(Type type, Index order);
};

// `ferryblas check` uses this order, which takes several panels and must launch every kernel.
inline constexpr Index full_order = 301;

// A family defines its own in its check.cpp, under the name of its folder.
#define DECLARE(name) extern const SelfCheck name;
FERRYBLAS_FOR_EACH_FAMILY(DECLARE)
#undef DECLARE

struct Family {
  Kernels kernels;
  const SelfCheck& check;
};

#define ENTRY(name) Family{kernels::name, name},
inline constexpr std::array families{FERRYBLAS_FOR_EACH_FAMILY(ENTRY)};
#undef ENTRY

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

// Of a factorization a = q r, where q should have orthonormal columns.
double orthogonal_error(const Dense& q, const Dense& r, const Dense& a);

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

template <class R>
Dense diagonal(const Array<R>& values) {
  Dense whole{values.rows, values.rows};
  for (Index i = 0; i < values.rows; ++i) whole(i, i) = values(i, 0);
  return whole;
}

}  // namespace ferryblas::lapack::self_check
