// What real calls have shown about the cost model's errors.
#pragma once

#include <bit>

#include "route/call.h"

namespace ferryblas::route {

// Two steps for each doubling.
constexpr std::uint64_t size_class(Index extent) {
  const auto bits = static_cast<std::uint64_t>(extent);
  const std::uint64_t octave = std::bit_width(bits);
  return octave < 2 ? octave : 2 * octave + (bits >> (octave - 2) & 1);
}

// Calls with the same traits and about the same shape have the same key.
constexpr std::uint64_t class_key(std::initializer_list<std::uint64_t> traits, Shape shape) {
  std::uint64_t key = 0;
  const auto mix = [&](std::uint64_t part) {
    key = std::rotl((key ^ part) * 0xff51'afd7'ed55'8ccd, 29);
  };
  for (const std::uint64_t trait : traits) mix(trait);
  for (const Index extent : {shape.m, shape.n, shape.k}) mix(size_class(extent));
  return key;
}

// Of one class of similar calls. Takes no lock: threads that race lose a sample at worst.
class TimingHistory {
 public:
  static constexpr std::size_t remembered = 8;  // samples of each route

  // The record for `key`. It starts afresh if another class has had its place in the table.
  static TimingHistory& of(std::uint64_t key);

  // The model's time, corrected once a few calls have taken that route.
  double corrected(Route route, double modelled) const;

  bool is_known(Route route) const { return samples(route).suffice; }

  // In seconds. `callers` counts the threads that are making calls, this one included.
  void record(Route route, double modelled, double observed, Index callers = 1);

  struct Pick {
    Route route;
    bool is_trial;  // of the route that seems slower, since only calls can prove the model wrong
  };
  Pick choose(double host_seconds, double device_seconds, Index callers = 1);

 private:
  // Of observed over modelled times. Calls that go on together hold each other up, so a sample is
  // the mean of a round, which has as many calls as there are callers.
  struct Samples {
    std::atomic<std::uint64_t> rounds{0};
    std::array<std::atomic<float>, remembered> latest{};
    std::atomic<Index> calls_in_round{0};
    std::atomic<float> sum_of_round{0};
    std::atomic<bool> suffice{false};

    void clear();
    void add(float ratio, Index callers);
    float recent() const;
    float last() const { return latest[(rounds - 1) % remembered]; }
  };
  const Samples& samples(Route route) const { return samples_[static_cast<int>(route)]; }

  std::atomic<std::uint64_t> key_{0};
  std::atomic<std::uint64_t> choices_{0};  // since the favourite changed
  std::atomic<Route> favourite_{Route::host};
  std::atomic<double> favourites_seconds_{0};
  std::atomic<int> trials_under_way_{0};
  std::atomic<double> budget_{0};             // the seconds that trials may still lose
  std::atomic<double> seconds_on_device_{0};  // since the host was last tried
  std::array<Samples, 2> samples_{};
};

}  // namespace ferryblas::route
