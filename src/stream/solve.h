// Triangular solves with many right-hand sides.
#pragma once

#include "core/operation.h"
#include "stream/layers.h"

namespace ferryblas::stream {

// Records a lower triangular solve and returns 0. If the triangle does not fit the device, it
// records nothing and returns the row at which to split it.
template <class T>
Index solve(Job& job, const Multiplier& multiplier, const Solve<T>& system);

}  // namespace ferryblas::stream
