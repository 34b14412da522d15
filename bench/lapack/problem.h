// The arrays of one timed call, and the check of its result.
#pragma once

#include <array>

#include "core/scalar.h"

namespace ferryblas::bench {

enum class Routine { getrf, potrf, sytrf, geqrf, gelsd, syevd, gesdd, geev };
inline constexpr std::array routine_names{"getrf", "potrf", "sytrf", "geqrf",
                                          "gelsd", "syevd", "gesdd", "geev"};

struct Case {
  Routine routine;
  Type type;
  Index m;
  Index n;

  Index rank() const { return std::min(m, n); }
  bool is_hermitian() const { return routine == Routine::potrf || routine == Routine::syevd; }
  bool is_mirrored() const { return is_hermitian() || routine == Routine::sytrf; }
  bool has_u() const { return routine == Routine::gesdd || routine == Routine::geev; }
};

// Zeroed memory on huge pages, all of them present.
class Array {
 public:
  explicit Array(Index size);
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array();

  template <class T>
  T* as() const {
    return static_cast<T*>(data);
  }

  const Index bytes;
  void* data = nullptr;

 private:
  void* mapping_ = nullptr;
};

// The matrices lie by columns, with no gaps. A mirrored one is read from its lower triangle.
struct Problem : Case {
  explicit Problem(const Case& c);

  // Writes the input, which is the same every time.
  void restore() const;

  // The relative error of the result, from products with one random vector, and its bound.
  double error() const;
  double tolerance() const;

  Array a;
  Array b;       // gelsd's one right-hand side
  Array values;  // tau, singular values, or eigenvalues and then any imaginary parts
  Array pivots;
  Array u;  // or right eigenvectors
  Array vt;

  // cuSOLVER's pivots of LU have 64 bits, and it gives V for V^H.
  bool has_cusolver_formats = false;
};

}  // namespace ferryblas::bench
