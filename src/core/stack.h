// Matrices of one shape and layout, evenly spaced in memory.
#pragma once

#include "core/matrix.h"

namespace ferryblas {

template <class T>
struct Stack {
  Matrix<T> first;
  Index stride = 0;  // from one member to the next; in an input it may be 0
  Index count = 0;

  Matrix<T> operator[](Index member) const {
    Matrix<T> view = first;
    view.data += member * stride;
    return view;
  }

  Stack transposed() const { return {first.transposed(), stride, count}; }
  Stack part(Range members) const { return {(*this)[members.begin], stride, members.size()}; }
};

}  // namespace ferryblas
