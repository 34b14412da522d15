#include "route/policy.h"

#include <cmath>

namespace ferryblas::route {
namespace {

constexpr double loading_a_set = 0.005;  // of kernels
constexpr double measuring_rates = 0.05;

// Processes that open one GPU together take turns of about this length in its driver.
constexpr double turn_to_open = cost_of_opening / 4;

// Savings that come more slowly than this share of the time will hardly repay the opening, which
// also stalls a host BLAS that computes on every core.
constexpr double rate_of_fading = 0.05;

// What counts for rule 1: the recent part of S, or an eighth of the whole.
double at_stake(const Readiness& state, double saving, double time) {
  const double recent = rate_of_fading * (faded_at_after(state.faded_at, saving, time) - time);
  const double whole = state.saved + saving;
  return std::ldexp(std::clamp(recent, whole / 8, whole), -state.failed_openings);
}

// Until a call could start on the device. Background work that is overdue by some time is expected
// to go on for as long again.
double seconds_to_prepare(const Readiness& state, Kernels missing, double time) {
  const double compiling = seconds_to_compile(missing & state.lacking);
  if (state.busy_until) return std::abs(*state.busy_until - time) + compiling;
  const double opening = cost_of_opening + turn_to_open * static_cast<double>(state.processes - 1);
  return (state.is_open ? 0 : opening) + (state.has_rates ? 0 : measuring_rates) + compiling +
         loading_a_set * std::popcount(missing);
}

}  // namespace

Decision decide(const Readiness& state, Kernels needed, double saving, double time) {
  const Kernels missing = (needed | kernels::product) & ~state.loaded;  // rates are of a product
  if (missing == 0 && state.has_rates) return {Step::compare};

  // Each failure doubles what must be at stake.
  const double alone = std::ldexp(saving, -state.failed_openings);
  const double so_far = std::ldexp(state.saved + saving, -state.failed_openings);
  const Kernels to_compile = missing & state.lacking;
  const double seconds = seconds_to_prepare(state, missing, time);
  if (alone > seconds) return {Step::prepare_first, to_compile, seconds};

  if (saving <= 0 || state.busy_until || so_far < seconds_to_compile(to_compile))
    return {Step::stay};
  if (state.is_open ? so_far < seconds : at_stake(state, saving, time) < turn_to_open)
    return {Step::stay};

  // A pool ends with its last worker, so each must repay the turns of all. They start in the order
  // of their seats. But ranks wait for each other: none gains until all have the GPU, and each
  // opening holds up all. So they open together, once they would have repaid the closing.
  const auto processes = static_cast<double>(state.processes);
  const double turns = state.is_rank ? processes / 4 : processes + static_cast<double>(state.seat);
  if (!state.is_open && so_far < turns * turn_to_open) return {Step::give_way};
  return {Step::prepare, to_compile, seconds};
}

// A thread that waits leaves its core idle, so the host must be far behind the turns of all.
bool is_worth_a_wait(double host, double device, Index places, Index callers) {
  return host * static_cast<double>(places) > 3 * device * static_cast<double>(callers);
}

// A narrow lead may be the model's error, which is largest for short calls. It counts for a
// twentieth, so that only a long run of such calls opens the GPU.
double likely_saving(double host, double device) {
  const double lead = std::max(host - device, 0.0);
  return std::max(lead - std::min(device / 2, 0.001 + device / 8), lead / 20);
}

double faded_at_after(double faded_at, double saving, double time) {
  return std::max(faded_at, time) + saving / rate_of_fading;
}

}  // namespace ferryblas::route
