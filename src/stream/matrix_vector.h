// The pipelines of level 2: a product and a solve with one column.
#pragma once

#include "core/operation.h"
#include "stream/layers.h"

namespace ferryblas::stream {

// Records the steps of a product whose b and c are dense. If c is also b, a is upper triangular.
template <class T>
void multiply_vector(Job& job, const Product<T>& product);

// Records the steps of a lower triangular solve and returns 0. If b is too long for that, it
// records nothing and returns the row at which to split the system.
template <class T>
Index solve_vector(Job& job, const Solve<T>& system);

}  // namespace ferryblas::stream
