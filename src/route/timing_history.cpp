#include "route/timing_history.h"

#include <span>

namespace ferryblas::route {
namespace {

constexpr int table_bits = 12;
constinit std::array<TimingHistory, 1 << table_bits> table{};

// A host BLAS's threads spin for so long after a call, and slow the copy threads. Going back to the
// host because of that would keep them spinning for good.
constexpr double seconds_of_spinning = 0.15;

Route other(Route route) { return route == Route::host ? Route::device : Route::host; }

// Trials may lose this share of the favourite's time. Where the model favours the other route, its
// samples may be of a stall, and trials may lose so many seconds more.
constexpr double share_for_trials = 0.03;
constexpr double seconds_to_doubt_a_stall = 0.01;

// A trial lasts for three calls of every caller, and long enough for that route's threads to wake.
double calls_in_a_trial(double seconds_each, Index callers) {
  return static_cast<double>(callers) * std::clamp(2e-3 / seconds_each, 3.0, 64.0);
}

// Trials begin at calls 16, 32, 64 and so on up to 4096, and then at every 4096th.
bool is_time_for_a_trial(std::uint64_t call, double length) {
  const std::uint64_t period = std::min<std::uint64_t>(std::bit_floor(call), 4096);
  return call >= 16 && call % period < std::min<std::uint64_t>(length, period / 2);
}

}  // namespace

TimingHistory& TimingHistory::of(std::uint64_t key) {
  TimingHistory& entry = table[key * 0x9e37'79b9'7f4a'7c15 >> (64 - table_bits)];
  if (entry.key_ != key) {
    entry.key_ = key;
    entry.choices_ = entry.trials_under_way_ = 0;
    entry.seconds_on_device_ = entry.budget_ = 0;
    for (Samples& samples : entry.samples_) samples.clear();
    entry.favourite_ = Route::host;
  }
  return entry;
}

void TimingHistory::Samples::clear() {
  rounds = 0;
  calls_in_round = 0;
  sum_of_round = 0;
  suffice = false;
}

void TimingHistory::Samples::add(float ratio, Index callers) {
  sum_of_round += ratio;
  Index calls = ++calls_in_round;
  if (calls < callers || !calls_in_round.compare_exchange_strong(calls, 0)) return;
  latest[rounds % remembered] = sum_of_round.exchange(0) / static_cast<float>(calls);
  ++rounds;
}

// Noise only ever adds time, so one from the better half stands for the last few. But a stall that
// came twice will come again, as on loaded cores.
float TimingHistory::Samples::recent() const {
  const auto known = std::clamp<std::size_t>(rounds, 1, remembered);
  std::array<float, remembered> all{};
  const auto ratios = std::span(all).first(known);
  std::copy_n(latest.begin(), known, ratios.begin());
  std::ranges::sort(ratios);
  return known <= 2 ? ratios[0] : std::max(ratios[known * 3 / 8], ratios[known - 2] / remembered);
}

double TimingHistory::corrected(Route route, double modelled) const {
  const Samples& own = samples(route);
  if (!own.suffice) return modelled;
  const double ratio = own.recent();
  const bool is_settling = route == Route::device && seconds_on_device_ < seconds_of_spinning;
  return modelled * (is_settling ? std::min(ratio, 2.0) : ratio);
}

void TimingHistory::record(Route route, double modelled, double observed, Index callers) {
  Samples& own = samples_[static_cast<int>(route)];
  own.add(static_cast<float>(observed / modelled), callers);
  // The first calls on a route start or wake threads, which can dwarf a lone short call.
  const bool was_known = own.suffice;
  if (own.rounds >= (callers == 1 && observed < 0.005 ? 5 : 2)) own.suffice = true;
  if (route == Route::device) seconds_on_device_ += callers == 1 ? observed : seconds_of_spinning;
  if (route == favourite_) {
    budget_ += share_for_trials * observed;
  } else if (trials_under_way_ > 0 && trials_under_way_-- > 0 && was_known) {
    budget_ -= std::max(observed - favourites_seconds_, 0.0);
  }
}

TimingHistory::Pick TimingHistory::choose(double host_seconds, double device_seconds,
                                          Index callers) {
  const auto modelled = [&](Route route) {
    return route == Route::host ? host_seconds : device_seconds;
  };
  const double on_host = corrected(Route::host, host_seconds);
  const double on_device = corrected(Route::device, device_seconds);
  const auto seconds = [&](Route route) { return route == Route::host ? on_host : on_device; };
  Route best = favourite_;
  if (seconds(other(best)) < 0.97 * seconds(best)) {
    favourite_ = best = other(best);
    choices_ = 0;  // a stall may be all that turned it, so the other is soon tried again
  }
  favourites_seconds_ = seconds(best);

  // Samples may date from a spell when the machine was busy, so they alone rule no route out.
  const Route rival = other(best);
  const double hope = std::min(seconds(rival), modelled(rival));
  const double length = calls_in_a_trial(hope, callers);
  const double budget = budget_ + (hope < seconds(best) ? seconds_to_doubt_a_stall : 0);
  const bool is_affordable = length * std::max(hope - seconds(best), 0.0) < budget;
  const bool is_due = is_time_for_a_trial(choices_++, length) && is_affordable;
  const bool is_first = is_known(best) && !is_known(rival) && hope < 1.5 * seconds(best);
  const bool is_winning =
      is_known(rival) && samples(rival).last() * modelled(rival) < 0.9 * seconds(best);
  const bool is_trial = is_first || is_winning || (is_due && hope < 4 * seconds(best));
  if (is_trial) ++trials_under_way_;
  if (is_trial && best == Route::device && callers == 1) seconds_on_device_ = 0;
  return {is_trial ? rival : best, is_trial};
}

}  // namespace ferryblas::route
