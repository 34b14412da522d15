// Matrices of small whole numbers, on which every order of summation gives the same bits.
#pragma once

#include <deque>
#include <random>

#include "core/operation.h"

namespace ferryblas::stream {

template <class T>
class Operands {
 public:
  bool toss() { return random_() % 2 == 0; }
  Index size() { return 2 + static_cast<Index>(random_() % (toss() ? 300 : 40)); }

  // In either order in memory, with a gap between its lines.
  Matrix<T> dense(Index rows, Index cols) {
    const bool by_rows = toss();
    const Index stride = (by_rows ? cols : rows) + 1;
    auto& memory = memory_.emplace_back(stride * (by_rows ? rows : cols));
    std::generate_n(reinterpret_cast<Real<T>*>(memory.data()), memory.size() * parts(type_of<T>),
                    [&] { return static_cast<int>(random_() % 5) - 2; });
    return {memory.data(), rows, cols, by_rows ? stride : 1, by_rows ? 1 : stride};
  }

  Matrix<T> triangle(Index order, Structure structure) {
    Matrix<T> a = dense(order, order);
    (toss() ? a.band.below : a.band.above) = structure == Structure::unit ? -1 : 0;
    a.structure = structure;
    return a;
  }

 private:
  std::minstd_rand random_;
  std::deque<std::vector<T>> memory_;
};

template <class T>
std::vector<T> all_of(Matrix<T> c) {
  c.band = {};
  c.structure = Structure::general;
  std::vector<T> values;
  for (Index e = 0; e < c.rows * c.cols; ++e) values.push_back(c(e % c.rows, e / c.rows));
  return values;
}

template <class T>
std::vector<T> expected(const Product<T>& p) {
  std::vector<T> c = all_of(p.c);
  for (Index e = 0; e < std::ssize(c); ++e) {
    const Index i = e % p.c.rows;
    const Index j = e / p.c.rows;
    if (!p.c.stores(i, j)) continue;
    c[e] = times(p.beta, c[e]);
    for (Index k = 0; k < p.a.cols; ++k) {
      c[e] += times(p.alpha, times(p.a(i, k), p.b(k, j)));
      if (p.has_second_term()) c[e] += times(p.alpha2, times(p.a2(i, k), p.b2(k, j)));
    }
  }
  return c;
}

}  // namespace ferryblas::stream
