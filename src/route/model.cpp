#include "route/model.h"

#include <cmath>

namespace ferryblas::route {
namespace {

constexpr Index tile = 128;               // of the output, for each compute unit
constexpr double copy_of_a_thread = 7e9;  // bytes a second

double real(Index x) { return static_cast<double>(x); }

// The output is read and written, on either route.
double host_traffic(const CallCost& cost) { return real(cost.bytes_in + 2 * cost.bytes_out); }

// A triangle counts as a product of half the depth.
double seconds_to_multiply(const CallCost& cost, const MachineRates& rates) {
  const tuning::ProductRates& multiply = rates.device.multiply;
  if (!cost.is_level3) return real(cost.operations) / multiply.peak();
  const Index elements =
      parts(cost.type) * parts(cost.type) * cost.outputs() * cost.rows * cost.cols;
  const Index depth = ceil_div(cost.operations, 2 * elements);
  return real(cost.operations) /
         multiply.rate(cost.type, {cost.rows, cost.cols, depth, cost.outputs()});
}

// Whole tiles are paid for, and at least one for each compute unit.
double device_arithmetic(const CallCost& cost, const MachineRates& rates) {
  const double at_full_rate = seconds_to_multiply(cost, rates);
  if (!cost.is_level3) return at_full_rate;
  const double tiles = real(cost.outputs() * ceil_div(cost.rows, tile) * ceil_div(cost.cols, tile));
  const double paid_for = std::max(tiles, rates.compute_units) * tile * tile;
  return at_full_rate * paid_for / real(cost.outputs() * cost.rows * cost.cols);
}

double operations(Type type, Index terms) {
  return 2 * real(parts(type) * parts(type)) * real(terms);
}
double bytes_of(Type type, Index elements) { return real(size_of(type)) * real(elements); }

// The constants fit OpenBLAS on 1 and on 16 cores.
double host_seconds(Type type, const SolverCost& solver, const MachineRates& rates) {
  constexpr double lone_reader = 6e9;
  const double threads = rates.host_threads;
  const double order = std::cbrt(3 * real(solver.factor_terms) + 1);
  const double factoring = operations(type, solver.factor_terms) * (1 + 270 * threads / order);
  const double multiplying = operations(type, solver.product_terms) /
                             host_efficiency(real(solver.product_terms + 1), threads);
  return (factoring + multiplying) / rates.host_multiply +
         bytes_of(type, solver.host_reads) / std::min(2 * lone_reader * threads, 32e9) +
         bytes_of(type, solver.serial_host_reads) / lone_reader;
}

// A solver's stages follow each other, and its products are thinner than the measured one. A
// device's memory is about as fast as it has compute units.
double device_seconds(Type type, const SolverCost& solver, const MachineRates& rates) {
  const stream::Rates& device = rates.device;
  const Index terms = solver.factor_terms + solver.product_terms + solver.extra_device_terms;
  const auto order = static_cast<Index>(std::cbrt(real(terms))) + 1;
  const tuning::ProductShape update{order, order, std::min<Index>(order, 256)};
  return 3 * device.latency + 1e-9 * real(solver.device_nanoseconds) +
         bytes_of(type, solver.uploaded) / std::min(device.upload, device.copy) +
         bytes_of(type, solver.downloaded) / std::min(device.download, device.copy) +
         bytes_of(type, solver.device_reads) / (20e9 * rates.compute_units) +
         operations(type, terms) / (0.7 * device.multiply.rate(type, update));
}

}  // namespace

MachineRates with_threads(MachineRates rates, Index threads, bool copies_follow) {
  constexpr double copy_of_many = 40e9;
  const double growth = real(threads) / rates.host_threads;
  double& copy = rates.device.copy;
  if (copies_follow && growth < 1) copy = std::min(copy, copy_of_a_thread * real(threads));
  if (copies_follow && growth > 1) copy = std::clamp(copy_of_many, copy, copy * growth);
  rates.host_multiply *= growth;
  rates.host_threads = real(threads);
  return rates;
}

// Each thread needs a block of some size to reach its rate.
double host_efficiency(double terms, double threads) {
  const double order = std::cbrt(terms);
  return order / (order + 50 * std::sqrt(threads));
}

double host_seconds(const CallCost& cost, const MachineRates& rates) {
  if (cost.solver) return host_seconds(cost.type, *cost.solver, rates);
  // Our copy threads both read and write, so memory delivers twice their rate to enough readers.
  constexpr double bandwidth_of_a_core = 12e9;
  const double bandwidth =
      std::min(2 * rates.device.copy, rates.host_threads * bandwidth_of_a_core);
  const double terms =
      real(cost.operations) / real(2 * parts(cost.type) * parts(cost.type) * cost.outputs());
  const double efficiency = cost.is_level3 ? host_efficiency(terms, rates.host_threads) : 1;
  return std::hypot(real(cost.operations) / (rates.host_multiply * efficiency),
                    host_traffic(cost) / bandwidth);
}

// The stages overlap, but for filling and draining the pipeline. That is all of a call of a few
// megabytes, and a fifth of the lesser stages in a very large one.
double device_seconds(const CallCost& cost, const MachineRates& rates) {
  if (cost.solver) return device_seconds(cost.type, *cost.solver, rates);
  const stream::Rates& device = rates.device;
  const double bytes = real(cost.bytes_in + cost.bytes_out);
  const std::array stages{real(cost.bytes_in) / device.upload,
                          real(cost.bytes_out) / device.download, bytes / device.copy,
                          device_arithmetic(cost, rates)};
  const double longest = *std::max_element(stages.begin(), stages.end());
  const double others = stages[0] + stages[1] + stages[2] + stages[3] - longest;
  const double exposed = 0.2 + 0.8 / (1 + bytes / 48e6);
  const double round_trips = 1 + real(cost.chain) / 256;
  return round_trips * device.latency + longest + exposed * others;
}

// Each caller copies its own arrays. The driver, the link and the arithmetic serve one at a time,
// and callers that contend for the driver slow it.
double device_seconds_in_company(const CallCost& cost, MachineRates rates, Index callers) {
  stream::Rates& device = rates.device;
  device.copy = std::min(device.copy, copy_of_a_thread);
  const double turn =
      std::max({2 * device.latency, real(cost.bytes_in) / device.upload,
                real(cost.bytes_out) / device.download, seconds_to_multiply(cost, rates)});
  const Index together = std::min(callers, callers_that_fill_the_device(cost));
  return std::max(device_seconds(cost, rates), real(together) * turn);
}

}  // namespace ferryblas::route
