// Timings of the parts of the pipeline, for the cost model, the tuner and the benchmarks.
#pragma once

#include "resident/timing.h"
#include "stream/layers.h"

namespace ferryblas::stream {

// Bytes a second over the link, from or to pinned memory.
double link_rate(Context& context, Direction direction, Index bytes);

// Bytes a second that the copy threads move from `source` into pinned memory.
double copy_rate(Context& context, std::span<const double> source);

}  // namespace ferryblas::stream
