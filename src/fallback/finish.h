// What the device has left of a call.
#pragma once

#include "fallback/compute.h"

namespace ferryblas::fallback {

template <class T>
bool has_same_extents(const Matrix<T>& x, const Matrix<T>& y) {
  return x.rows == y.rows && x.cols == y.cols;
}

template <class T>
bool is_all_of(const Product<T>& whole, const Product<T>& part) {
  return has_same_extents(whole.c, part.c) && whole.a.cols == part.a.cols &&
         whole.beta == part.beta && whole.has_second_term() == part.has_second_term();
}
template <class T>
bool is_all_of(const Solve<T>& whole, const Solve<T>& part) {
  return has_same_extents(whole.b, part.b) && whole.alpha == part.alpha;
}
template <class T>
bool is_all_of(const Elementwise<T>& whole, const Elementwise<T>& part) {
  return has_same_extents(whole.y, part.y) && whole.kind == part.kind;
}

// Whether all of the operation is still to do, which the host BLAS then does best as it was called.
template <template <class> class Operation, class T>
bool is_untouched(const Operation<T>& whole, const Unfinished<T>& rest) {
  const auto* only = rest.size() == 1 ? std::get_if<Operation<T>>(&rest[0]) : nullptr;
  const bool never_began = rest.empty();
  return never_began || (only != nullptr && is_all_of(whole, *only));
}

template <class T>
void finish(const host::Library& library, const Unfinished<T>& rest) {
  for (const auto& part : rest) std::visit([&](const auto& each) { compute(library, each); }, part);
}

}  // namespace ferryblas::fallback
