// Where alpha is applied. Only an extreme one makes us search the operands for the best place.
#pragma once

#include "core/operation.h"

namespace ferryblas::stream {

// Alpha as a power of two, which is in one of three places, times the rest. An ordinary alpha is
// all rest. An extreme one would overflow or underflow in the wrong place.
template <class T>
struct AlphaSplit {
  Real<T> on_a = 1;
  Real<T> on_b = 1;
  Real<T> on_sum = 1;
  T rest = 1;
};

template <class T>
bool is_extreme(T alpha);

// For the first term and the second, which agree on the sum's factor.
template <class T>
std::array<AlphaSplit<T>, 2> split_alpha(const Product<T>& product);

// The solve, with an extreme alpha as a step of its own before or after it.
template <class T>
Unfinished<T> steps_of(const Solve<T>& system);

}  // namespace ferryblas::stream
