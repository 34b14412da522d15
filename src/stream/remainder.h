// What is left of an operation when only part of its output is done.
#pragma once

#include "core/operation.h"
#include "stream/layers.h"

namespace ferryblas::stream {

template <class T>
Unfinished<T> remainder(const Product<T>& product, const Progress& progress) {
  Unfinished<T> rest;
  for (const auto& [rows, cols] : progress.left(product.c.rows, product.c.cols)) {
    rest.emplace_back(product.block(rows, cols));
  }
  return rest;
}

// Of a lower triangular solve: the solved rows are taken off the others, which are then solved.
template <class T>
Unfinished<T> remainder(const Solve<T>& system, const Progress& progress) {
  Unfinished<T> rest;
  for (const auto& [rows, cols] : progress.left(system.b.rows, system.b.cols)) {
    const Range solved{0, rows.begin};
    const Matrix<T> b = system.b.block(rows, cols);
    if (!solved.empty()) {
      Matrix<const T> below = system.a.block(rows, solved);
      below.structure = Structure::general;
      if (below.band.below == Band::all) below.band = {};
      // Unless they are to be scaled, the rows beyond a band's reach stay as they are.
      const Range changed = system.alpha == T{1} ? below.stored_rows(solved) : b.all_rows();
      if (!changed.empty()) {
        rest.emplace_back(Product<T>{-1, below.row_block(changed), system.b.block(solved, cols),
                                     system.alpha, b.row_block(changed)});
      }
    }
    rest.emplace_back(
        Solve<T>{solved.empty() ? system.alpha : T{1}, system.a.block(rows, rows), b});
  }
  return rest;
}

template <class T>
Unfinished<T> remainder(const Elementwise<T>& update, const Progress& progress) {
  Unfinished<T> rest;
  for (const auto& [rows, cols] : progress.left(update.y.rows, update.y.cols)) {
    rest.emplace_back(Elementwise<T>{update.kind, update.x.block(rows, cols),
                                     update.y.block(rows, cols), update.h});
  }
  return rest;
}

}  // namespace ferryblas::stream
