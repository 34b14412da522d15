// A small diagonal block of a Hessenberg matrix, on the host. Work on it is a long chain of short
// steps, which one core does faster than a work-group.
#pragma once

#include <array>

#include "lapack/schur/spectrum.h"

namespace ferryblas::lapack {

// T is double or Complex128. Every change is a unitary similarity, t = u^H t u, and u is kept.
template <class T>
class Window {
 public:
  // `elements` are those of a Hessenberg matrix, by columns.
  Window(Index order, std::vector<T> elements, Precision precision);

  Index order() const { return order_; }
  T operator()(Index i, Index j) const { return elements_[i + j * order_]; }

  // Those of t, and then those of u.
  const std::vector<T>& elements() const { return elements_; }

  // To Schur form, by the QR iteration with LAPACK's shifts. Returns whether that converged.
  bool triangularize();

  // The order of the Schur form's block that starts in row k.
  Index block_from(Index k) const { return k + 1 < order_ && (*this)(k + 1, k) != T{0} ? 2 : 1; }

  // Moves the Schur form's block that starts in row `from` up to row `to`. Returns the row that it
  // has reached: it stops at a block whose eigenvalues are too close to its own.
  Index move_up(Index from, Index to);

  // Aggressive early deflation, after Braman, Byers and Mathias. `link` is the element to the left
  // of the window's first, which u has spread down its column. Eigenvalues of the Schur form whose
  // share of it is negligible go to the bottom. Returns the others, the largest first. Unless those
  // are all, their rows become Hessenberg again, with a new link.
  Eigenvalues deflate(T& link);

 private:
  T& t(Index i, Index j) { return elements_[i + j * order_]; }
  T& u(Index i, Index j) { return t(i, order_ + j); }
  Index block_before(Index end) const { return end >= 2 ? block_from(end - 2) : 1; }
  double size_of_block(Index k) const;

  // Applies a rotation or a reflector to the rows and columns from k on. Those rows are zero before
  // column `left`, and those columns from row `bottom` on.
  void transform(const auto& g, Index k, Index left, Index bottom);

  void iterate(Range rows, Index turn);
  void standardize(Index k);
  bool exchange(Index k, Index upper, Index lower);
  double least_share_at_bottom(Index k, Index end);
  bool move_to_bottom(Index k, Index end);
  void sort_roughly(Index end);
  void restore_hessenberg(std::vector<T>& spike);

  Index order_;
  std::vector<T> elements_;
  Precision precision_;
};

}  // namespace ferryblas::lapack
