// The four operations that every BLAS routine is a case of.
#pragma once

#include <array>
#include <variant>
#include <vector>

#include "core/matrix.h"

namespace ferryblas {

// c = alpha a b + beta c, on the elements that c stores. beta = 0 does not read c.
//
// This is all of level 3 but trsm, and all of level 2 but the solves: gemv is a product with one
// column, ger one of depth 1. At most one of a, b and c has a band or a structure. For trmm and
// trmv, c views the same elements as the dense operand, and beta is 0. A Hermitian c takes a real
// beta, and leaves with a real diagonal.
template <class T>
struct Product {
  T alpha;
  Matrix<const T> a;
  Matrix<const T> b;
  T beta;
  Matrix<T> c;

  // A rank-2k update adds alpha2 a2 b2, the mirror image of the first term. Otherwise a2 is empty.
  T alpha2 = {};
  Matrix<const T> a2 = {};
  Matrix<const T> b2 = {};

  bool has_second_term() const { return !a2.empty(); }

  Product transposed() const {
    return {alpha,          b.transposed(), a.transposed(),  beta,
            c.transposed(), alpha2,         b2.transposed(), a2.transposed()};
  }

  // The part of the work that yields one block of c.
  Product block(Range is, Range js) const {
    Product part{alpha, a.row_block(is), b.col_block(js), beta, c.block(is, js), alpha2};
    if (has_second_term()) {
      part.a2 = a2.row_block(is);
      part.b2 = b2.col_block(js);
    }
    return part;
  }

  // The terms `ks` of a product of dense factors. Beta goes with the first of all.
  Product slab(Range ks) const {
    Product part{alpha, a.col_block(ks), b.row_block(ks), ks.begin == 0 ? beta : T{1}, c, alpha2};
    if (has_second_term()) {
      part.a2 = a2.col_block(ks);
      part.b2 = b2.row_block(ks);
    }
    return part;
  }
};

// b = alpha inverse(a) b, for a triangular a. A right-side solve is this one on transposed views.
template <class T>
struct Solve {
  T alpha;
  Matrix<const T> a;
  Matrix<T> b;
};

enum class Update : unsigned char {
  copy,           // y = x, bit for bit
  swap,           // x, y = y, x
  scale,          // y = h[0] x. For scal, x and y are one view; for omatcopy they are matrices
  scale_by_real,  // the same, with each part of x multiplied by the real h[0]
  axpy,           // y = h[0] x + y
  axpby,          // y = h[0] x + h[1] y; a zero factor leaves its vector unread
  rotate,         // x, y = h[0] x + h[1] y, h[2] x + h[3] y, with real factors
};

// An update of y, and for some kinds of x, element by element. The views have one shape. With a
// zero stride in an output, the result is that of the sequential loop.
template <class T>
struct Elementwise {
  Update kind;
  Matrix<T> x;
  Matrix<T> y;
  std::array<T, 4> h = {};
};

enum class Fold : unsigned char {
  dot,       // x may be conjugated
  wide_dot,  // of floats, multiplied and summed in double
  norm,
  abs_sum,
  sum,
  abs_argmax,
  abs_argmin,
  argmax,
  argmin,
};

template <class T>
struct Reduction {
  Fold kind;
  Matrix<const T> x;
  Matrix<const T> y = {};  // for the dots
};

// What a reduction yields: a value, or a position that counts from 0.
struct Reduced {
  Complex128 value = {};
  Index position = 0;
};

// What a failed device call has left to do, in the order in which it must be done. The views may
// be any blocks of the caller's operands, transposed or reversed. A product whose c is also its b
// has an upper triangular a, so it is safe from the top row down.
template <class T>
using Unfinished = std::vector<std::variant<Product<T>, Solve<T>, Elementwise<T>>>;

}  // namespace ferryblas
