// Timings of the parts of the pipeline, for the cost model, the tuner and the benchmarks.
#pragma once

#include <algorithm>

#include "stream/layers.h"

namespace ferryblas::stream {

// The least of `repeats` timings, in seconds.
template <class Work>
double best_time(int repeats, Work&& work) {
  using Clock = std::chrono::steady_clock;
  auto best = Clock::duration::max();
  for (int i = 0; i < repeats; ++i) {
    const auto start = Clock::now();
    work();
    best = std::min(best, Clock::now() - start);
  }
  return std::chrono::duration<double>(best).count();
}

// Bytes a second over the link, from or to pinned memory.
double link_rate(Context& context, Direction direction, Index bytes);

// Bytes a second that the copy threads move from `source` into pinned memory.
double copy_rate(Context& context, std::span<const double> source);

// Real operations a second in a square multiply of packed operands. The order is halved until the
// operands fit the device.
double multiply_rate(Context& context, const Multiplier& multiplier, Index order);

// The same for the largest order that takes a few milliseconds.
double peak_multiply_rate(Context& context, const Multiplier& multiplier);

}  // namespace ferryblas::stream
