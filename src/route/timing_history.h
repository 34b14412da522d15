// What real calls have shown about the cost model's errors.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "stats/routine.h"

namespace ferryblas::route {

using stats::Route;

// Of one class of similar calls. Takes no lock: threads that race lose a sample at worst.
class TimingHistory {
 public:
  // The record for `key`. It starts afresh if another class has had its place in the table.
  static TimingHistory& of(std::uint64_t key);

  // The model's time, corrected once a few calls have taken that route.
  double corrected(Route route, double modelled) const;

  bool is_known(Route route, double modelled) const { return samples(route).suffice(modelled); }

  // `company` counts the calls that were under way together, this one included.
  void record(Route route, double modelled, double observed, double company = 1);

  struct Choice {
    Route route;
    bool is_trial;  // of the route that seems slower, since only calls can prove the model wrong
  };
  Choice choose(double host_seconds, double device_seconds);

 private:
  static constexpr std::size_t remembered = 8;

  struct Samples {
    std::atomic<std::uint64_t> count{0};
    std::array<std::atomic<float>, remembered> latest{};  // observed over modelled
    std::atomic<float> lasting{0};  // follows recent() slowly, once all of the latest are there

    float recent() const;

    // The first calls on a route start and wake its threads, which can dwarf a short call.
    bool suffice(double modelled) const { return count >= (modelled < 0.005 ? 5 : 2); }
  };
  const Samples& samples(Route route) const { return samples_[static_cast<int>(route)]; }

  std::atomic<std::uint64_t> key_{0};
  std::atomic<std::uint64_t> choices_{0};
  std::atomic<Route> favourite_{Route::host};
  std::atomic<double> seconds_on_device_{0};  // since the host was last tried
  std::array<Samples, 2> samples_{};
};

}  // namespace ferryblas::route
