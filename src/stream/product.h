// The level-3 pipeline.
#pragma once

#include "core/operation.h"
#include "stream/layers.h"

namespace ferryblas::stream {

// Records a product whose b is dense. A triangular a is upper, and may overwrite b. If `write` is
// given, it takes the place of adding the results to beta c.
template <class T>
void multiply(Job& job, const Multiplier& multiplier, const Product<T>& product,
              const runtime::Merge<T>& write = {});

}  // namespace ferryblas::stream
