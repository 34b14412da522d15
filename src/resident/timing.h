// Timing a multiplier on operands that are on the device. It takes a queue and memory of its own,
// and no channel.
#pragma once

#include <algorithm>

#include "resident/multiplier.h"
#include "tuning/rates.h"

namespace ferryblas::resident {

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

struct ProductTimes {
  double preparing;  // both operands
  double multiplying;
};

// Of a result of order x order, after packing. Throws an Error if it comes out wrong.
ProductTimes time_product(const Multiplier& multiplier, Index order, Index depth);

// Real operations a second in a square product, with its preparation.
double multiply_rate(const Multiplier& multiplier, Index order);

// The largest order that may be timed within the limit on device memory.
Index largest_timed_order(const device::Description& device);

// An order up to that, at which a product fills the device and takes long enough to show its rate.
Index telling_order(const Multiplier& multiplier);

}  // namespace ferryblas::resident
