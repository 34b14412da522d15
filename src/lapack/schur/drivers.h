// LAPACK's general eigenproblems on host arrays, computed on the device. Vectors that are not
// wanted are a matrix with no rows. Each returns LAPACK's info.
#pragma once

#include "lapack/host_lapack.h"

namespace ferryblas::lapack {

// Where the eigenvalues go. Those of a real matrix have their imaginary parts apart.
template <class T>
struct Spectrum {
  T* values;
  Real<T>* imaginary_parts = nullptr;
};

// Unless z `is_basis`, it starts as the identity.
template <class T>
Index hseqr(const Matrix<T>& h, Range active, bool wants_form, Spectrum<T> w, const Matrix<T>& z,
            bool is_basis);

// Unsorted.
template <class T>
Index gees(const Matrix<T>& a, Spectrum<T> w, const Matrix<T>& vs);

// Moves the chosen eigenvalues of a Schur form to the top. The two of a pair are chosen alike. A
// condition number that is not wanted is null.
template <class T>
Index trsen(const Matrix<T>& t, Integers is_chosen, Spectrum<T> w, const Matrix<T>& vs,
            Real<T>* condition_of_mean, Real<T>* separation);

// What geevx has beyond geev.
template <class T>
struct Expertise {
  bool permutes;
  bool scales;
  char sense;
  Integers ilo, ihi;
  Real<T>*scale, *norm, *condition_of_values, *condition_of_vectors;
  HostLapack host;
};

// `expertise` may be null.
template <class T>
Index geev(const Matrix<T>& a, Spectrum<T> w, const Matrix<T>& vl, const Matrix<T>& vr,
           const Expertise<T>* expertise);

}  // namespace ferryblas::lapack
