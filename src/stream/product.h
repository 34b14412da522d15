// The level-3 pipeline.
#pragma once

#include "core/operation.h"
#include "stream/layers.h"

namespace ferryblas::stream {

// Records a product whose b is dense. A triangular a is upper, and may overwrite b.
template <class T>
void multiply(Job& job, const Multiplier& multiplier, const Product<T>& product);

}  // namespace ferryblas::stream
