#include "route/timing_history.h"

#include <numeric>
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
    for (Samples& samples : entry.samples_) samples.count = 0, samples.suffice = false;
    entry.favourite_ = Route::host;
  }
  return entry;
}

// Noise only ever adds time, so the second best of the last few stands for them. But a stall that
// came twice will come again, as on loaded cores. And calls that go on together hold each other up,
// so what they all get done goes by their mean.
float TimingHistory::Samples::recent() const {
  const auto known = std::min<std::size_t>(count, remembered);
  std::array<float, remembered> all{};
  const auto ratios = std::span(all).first(known);
  std::copy_n(latest.begin(), known, ratios.begin());
  if (are_in_company)
    return std::accumulate(ratios.begin(), ratios.end(), 0.0F) / static_cast<float>(known);
  std::ranges::sort(ratios);
  return known <= 2 ? ratios[0] : std::max(ratios[1], ratios[known - 2] / remembered);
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
  const std::uint64_t count = own.count;
  own.latest[count % own.latest.size()] = static_cast<float>(observed / modelled);
  own.count = count + 1;
  own.are_in_company = callers > 1;
  // Each caller's first call on a route starts or wakes threads, which can dwarf a short call.
  const bool was_known = own.suffice;
  if (static_cast<Index>(count) + 1 >= 2 * callers + (observed < 0.005 ? 3 : 0)) own.suffice = true;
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
  const bool is_winning = callers == 1 && is_known(rival) &&
                          samples(rival).last() * modelled(rival) < 0.9 * seconds(best);
  const bool is_trial = is_first || is_winning || (is_due && hope < 4 * seconds(best));
  if (is_trial) ++trials_under_way_;
  if (is_trial && best == Route::device && callers == 1) seconds_on_device_ = 0;
  return {is_trial ? rival : best, is_trial};
}

}  // namespace ferryblas::route
