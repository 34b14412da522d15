// The pipeline of the dots, norms, sums and searches.
#pragma once

#include "core/operation.h"
#include "stream/layers.h"

namespace ferryblas::stream {

// Records the steps of a reduction, and carries them out.
template <class T>
Reduced reduce(Job& job, const Reduction<T>& reduction);

}  // namespace ferryblas::stream
