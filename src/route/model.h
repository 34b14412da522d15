// The cost model: how long each route takes, as pure functions of a machine's rates.
#pragma once

#include <optional>

#include "route/call_cost.h"
#include "stream/stream.h"

namespace ferryblas::route {

// For one type, in seconds, bytes and real operations.
struct Machine {
  stream::Rates device;
  double compute_units;
  double host_multiply;  // which the host's gemm approaches for large matrices
  double host_threads;
};

// The same machine when the host BLAS has so many threads, and if `copies_follow` our copies too.
Machine with_threads(Machine machine, Index threads, bool copies_follow);

double host_seconds(const CallCost& work, const Machine& machine);
double device_seconds(const CallCost& work, const Machine& machine);

// The share of host_multiply that a product of so many terms reaches.
double host_efficiency(double terms, double threads);

CallCost cost_of_gemm(Type type, Index m, Index n, Index k);

// The order from which the device wins every square product, or every call of `solver`, up to
// 16384. Nothing if it loses there.
std::optional<Index> winning_order(Type type, const Machine& machine, SquareCost solver = nullptr);

}  // namespace ferryblas::route
