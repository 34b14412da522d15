// The cost model: how long each route takes, as pure functions of a machine's rates.
#pragma once

#include "route/call_cost.h"
#include "stream/stream.h"

namespace ferryblas::route {

// For one type, in seconds, bytes and real operations.
struct MachineRates {
  stream::Rates device;
  double compute_units;
  double host_multiply;  // which the host's gemm approaches for large matrices
  double host_threads;

  bool has_gpu() const { return compute_units > 0; }
};

// The same machine when the host BLAS has so many threads, and if `copies_follow` our copies too.
MachineRates with_threads(MachineRates rates, Index threads, bool copies_follow);

double host_seconds(const CallCost& cost, const MachineRates& rates);
double device_seconds(const CallCost& cost, const MachineRates& rates);

// More such calls at once would only wait for the driver. A larger one copies for longer.
constexpr Index callers_that_fill_the_device(const CallCost& cost) {
  return std::min<Index>(5 + ((cost.bytes_in + cost.bytes_out) >> 20), 8);
}

// For a call that goes on beside those of other threads: so many `callers` in all.
double device_seconds_in_company(const CallCost& cost, MachineRates rates, Index callers);

// The share of host_multiply that a product of so many terms reaches.
double host_efficiency(double terms, double threads);

}  // namespace ferryblas::route
