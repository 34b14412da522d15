// The small products of a batch, many to a transfer and to a launch.
#pragma once

#include "core/batch.h"
#include "stream/layers.h"

namespace ferryblas::stream {

// A product leaves its group when it is delivered. Those that need a pipeline of their own stay.
template <class T>
void multiply_in_stacks(Job& job, const Multiplier& multiplier, Batch<T>& batch);

}  // namespace ferryblas::stream
