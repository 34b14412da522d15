#include "route/timing_history.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace ferryblas::route {
namespace {

constexpr int table_bits = 12;
constinit std::array<TimingHistory, 1 << table_bits> table{};

// A host BLAS's threads spin for so long after a call, and slow the copy threads. Going back to the
// host because of that would keep them spinning for good.
constexpr double seconds_of_spinning = 0.15;

constexpr double seconds_of_a_spell = 0.25;

Route other(Route route) { return route == Route::host ? Route::device : Route::host; }

// Calls 16 to 18, 32 to 34, 64 to 66, and so on. The first of the three wakes that route up.
bool is_time_for_a_trial(std::uint64_t call) {
  return call >= 16 && call - std::bit_floor(call) < 3;
}

}  // namespace

TimingHistory& TimingHistory::of(std::uint64_t key) {
  TimingHistory& entry = table[key * 0x9e37'79b9'7f4a'7c15 >> (64 - table_bits)];
  if (entry.key_ != key) {
    entry.key_ = key;
    entry.choices_ = 0;
    entry.seconds_on_device_ = 0;
    for (Samples& samples : entry.samples_) samples.count = 0;
    entry.favourite_ = Route::host;
  }
  return entry;
}

// Noise only ever adds time, so the second best of the last few stands for them.
float TimingHistory::Samples::recent() const {
  const auto known = std::min<std::size_t>(count, remembered);
  float best = std::numeric_limits<float>::infinity();
  float second = best;
  for (std::size_t i = 0; i < known; ++i) {
    const float ratio = latest[i];
    second = std::clamp(ratio, best, second);
    best = std::min(best, ratio);
  }
  return known <= 2 ? best : second;
}

// One stall spoils all recent samples if many threads are calling, and they would stand until the
// next trial. So a route is believed to be slower only when that lasts.
double TimingHistory::corrected(Route route, double modelled) const {
  const Samples& own = samples(route);
  if (!own.suffice(modelled)) return modelled;
  const double ratio =
      own.count > remembered ? std::min<float>(own.recent(), own.lasting) : own.recent();
  const bool is_settling = route == Route::device && seconds_on_device_ < seconds_of_spinning;
  return modelled * (is_settling ? std::min(ratio, 2.0) : ratio);
}

void TimingHistory::record(Route route, double modelled, double observed, double company) {
  Samples& own = samples_[static_cast<int>(route)];
  const std::uint64_t count = own.count;
  own.latest[count % own.latest.size()] = static_cast<float>(observed / modelled);
  own.count = count + 1;
  const float recent = own.recent();
  const float lasting = count < remembered ? recent : own.lasting.load();
  const double elapsed = observed / company;
  const auto weight = static_cast<float>(std::clamp(elapsed / seconds_of_a_spell, 1.0 / 128, 1.0));
  own.lasting = lasting + weight * (std::min(recent, 2 * lasting) - lasting);
  if (route == Route::device) seconds_on_device_ = seconds_on_device_ + elapsed;
}

TimingHistory::Choice TimingHistory::choose(double host_seconds, double device_seconds) {
  const auto modelled = [&](Route route) {
    return route == Route::host ? host_seconds : device_seconds;
  };
  const auto seconds = [&](Route route) { return corrected(route, modelled(route)); };
  Route best = favourite_;
  if (seconds(other(best)) < 0.97 * seconds(best)) favourite_ = best = other(best);
  const Route rival = other(best);

  const std::uint64_t call = choices_++;
  const bool is_due = (is_known(best, modelled(best)) && !is_known(rival, modelled(rival))) ||
                      is_time_for_a_trial(call);
  if (!is_due) return {best, false};

  // The more calls a class has had, the more a trial may lose and still cost it only a few percent.
  const double tolerated = std::max(1 + static_cast<double>(call) / 128, 1.5);
  // Samples may date from a spell when the machine was busy, so they alone rule no route out.
  const bool is_hopeless = std::min(seconds(rival), modelled(rival)) >= 4 * seconds(best);
  const bool is_trial = !is_hopeless && seconds(rival) < tolerated * seconds(best);
  if (is_trial && best == Route::device) seconds_on_device_ = 0;
  return {is_trial ? rival : best, is_trial};
}

}  // namespace ferryblas::route
