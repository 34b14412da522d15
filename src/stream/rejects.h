// The elements of a product that a device without double precision leaves to the host. It marks
// them with NaN (kernels/recompute.cl).
#pragma once

#include <mutex>

#include "core/operation.h"

namespace ferryblas::stream {

template <class T>
class Rejects {
 public:
  explicit Rejects(const Product<T>& product) : product_(product) {}

  // A runtime::Merge for blocks of the product's c. It notes the marked elements, and leaves them
  // as they are.
  void merge(const Matrix<T>& to, const T* image, Range elements);

  // What computes those, in as few blocks as it can. No merge may be under way.
  Unfinished<T> products();

 private:
  // Neighbours in memory: part of a column of c if that lies by columns, and otherwise of a row.
  struct Run {
    Index line;
    Range along;
  };

  Product<T> product_;
  std::mutex mutex_;
  std::vector<Run> runs_;
};

}  // namespace ferryblas::stream
