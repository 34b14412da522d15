// An array of integers or flags, in whichever form the caller's interface has them.
#pragma once

#include "core/range.h"

namespace ferryblas::netlib {

template <class Value>
struct List {
  const void* data;
  Value (*read)(const void* data, Index i);

  Value operator[](Index i) const { return read(data, i); }
};

}  // namespace ferryblas::netlib
