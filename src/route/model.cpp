#include "route/model.h"

#include <cmath>

namespace ferryblas::route {
namespace {

constexpr Index tile = 128;  // of the output, for each compute unit

double real(Index x) { return static_cast<double>(x); }

// The output is read and written, on either route.
double host_traffic(const CallCost& work) { return real(work.bytes_in + 2 * work.bytes_out); }

double device_arithmetic(const CallCost& work, const Machine& machine) {
  const double at_full_rate = real(work.operations) / machine.device.multiply;
  if (!work.is_level3) return at_full_rate;
  const double tiles = real(work.outputs() * ceil_div(work.rows, tile) * ceil_div(work.cols, tile));
  const double paid_for = std::max(tiles, machine.compute_units) * tile * tile;
  return at_full_rate * paid_for / real(work.outputs() * work.rows * work.cols);
}

double operations(Type type, Index terms) {
  return 2 * real(parts(type) * parts(type)) * real(terms);
}
double bytes_of(Type type, Index elements) { return real(size_of(type)) * real(elements); }

// The constants fit OpenBLAS on 1 and on 16 cores.
double host_seconds(Type type, const SolverCost& effort, const Machine& machine) {
  constexpr double lone_reader = 6e9;
  const double threads = machine.host_threads;
  const double order = std::cbrt(3 * real(effort.factor_terms) + 1);
  const double factoring = operations(type, effort.factor_terms) * (1 + 270 * threads / order);
  const double multiplying = operations(type, effort.product_terms) /
                             host_efficiency(real(effort.product_terms + 1), threads);
  return (factoring + multiplying) / machine.host_multiply +
         bytes_of(type, effort.host_reads) / std::min(2 * lone_reader * threads, 32e9) +
         bytes_of(type, effort.serial_host_reads) / lone_reader;
}

// A solver's stages follow each other, and its products are thinner than the measured one. A
// device's memory is about as fast as it has compute units.
double device_seconds(Type type, const SolverCost& effort, const Machine& machine) {
  const stream::Rates& rates = machine.device;
  const Index terms = effort.factor_terms + effort.product_terms + effort.extra_device_terms;
  return 3 * rates.latency + 1e-9 * real(effort.device_nanoseconds) +
         bytes_of(type, effort.uploaded) / std::min(rates.upload, rates.copy) +
         bytes_of(type, effort.downloaded) / std::min(rates.download, rates.copy) +
         bytes_of(type, effort.device_reads) / (20e9 * machine.compute_units) +
         operations(type, terms) / (0.7 * rates.multiply);
}

}  // namespace

Machine with_threads(Machine machine, Index threads, bool copies_follow) {
  constexpr double copy_of_a_thread = 7e9;
  constexpr double copy_of_many = 40e9;
  const double growth = real(threads) / machine.host_threads;
  double& copy = machine.device.copy;
  if (copies_follow && growth < 1) copy = std::min(copy, copy_of_a_thread * real(threads));
  if (copies_follow && growth > 1) copy = std::clamp(copy_of_many, copy, copy * growth);
  machine.host_multiply *= growth;
  machine.host_threads = real(threads);
  return machine;
}

// Each thread needs a block of some size to reach its rate.
double host_efficiency(double terms, double threads) {
  const double order = std::cbrt(terms);
  return order / (order + 50 * std::sqrt(threads));
}

double host_seconds(const CallCost& work, const Machine& machine) {
  if (work.effort) return host_seconds(work.type, *work.effort, machine);
  // Our copy threads both read and write, so memory delivers twice their rate to enough readers.
  constexpr double bandwidth_of_a_core = 12e9;
  const double bandwidth =
      std::min(2 * machine.device.copy, machine.host_threads * bandwidth_of_a_core);
  const double terms =
      real(work.operations) / real(2 * parts(work.type) * parts(work.type) * work.outputs());
  const double efficiency = work.is_level3 ? host_efficiency(terms, machine.host_threads) : 1;
  return std::hypot(real(work.operations) / (machine.host_multiply * efficiency),
                    host_traffic(work) / bandwidth);
}

// The stages overlap, but for filling and draining the pipeline. That is all of a call of a few
// megabytes, and a fifth of the lesser stages in a very large one.
double device_seconds(const CallCost& work, const Machine& machine) {
  if (work.effort) return device_seconds(work.type, *work.effort, machine);
  const stream::Rates& rates = machine.device;
  const double bytes = real(work.bytes_in + work.bytes_out);
  const std::array stages{real(work.bytes_in) / rates.upload, real(work.bytes_out) / rates.download,
                          bytes / rates.copy, device_arithmetic(work, machine)};
  const double longest = *std::max_element(stages.begin(), stages.end());
  const double others = stages[0] + stages[1] + stages[2] + stages[3] - longest;
  const double exposed = 0.2 + 0.8 / (1 + bytes / 48e6);
  const double round_trips = 1 + real(work.chain) / 256;
  return round_trips * rates.latency + longest + exposed * others;
}

CallCost cost_of_gemm(Type type, Index m, Index n, Index k) {
  return with_type(type, [&]<class T>(T zero) {
    return cost_of(Product<T>{T{1}, {nullptr, m, k}, {nullptr, k, n}, zero, {nullptr, m, n}});
  });
}

std::optional<Index> winning_order(Type type, const Machine& machine, SquareCost solver) {
  std::optional<Index> order;
  for (Index n = 16384; n > 0; n -= 32) {
    const CallCost work =
        solver != nullptr ? cost_of(type, solver(n)) : cost_of_gemm(type, n, n, n);
    if (device_seconds(work, machine) >= host_seconds(work, machine)) break;
    order = n;
  }
  return order;
}

}  // namespace ferryblas::route
