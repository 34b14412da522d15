// Hill climbing under a deadline, among candidates that may not work.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <optional>
#include <vector>

namespace ferryblas::cli {

template <class Candidate>
struct Search {
  using Clock = std::chrono::steady_clock;

  std::function<std::vector<Candidate>(const Candidate&)> neighbours;
  std::function<double(const Candidate&)> speed;  // 0 if the candidate does not work

  struct Outcome {
    Candidate best;
    double at_start;
    double at_end;
  };

  // Goes past the deadline only while nothing works yet.
  Outcome climb(const Candidate& start, Clock::time_point deadline) const {
    auto began = Clock::now();
    const double at_start = speed(start);
    Outcome outcome{start, at_start, at_start};
    std::vector<Candidate> tried = {start};
    while (const auto next = untried_neighbour(outcome.best, tried)) {
      const auto took = Clock::now() - began;
      began += took;
      if (outcome.at_end > 0 && began + took > deadline) break;
      tried.push_back(*next);
      if (!beats(speed(*next), outcome.at_end)) continue;
      // Timings drift, so the two meet once more, side by side.
      if (outcome.at_end > 0) outcome.at_end = speed(outcome.best);
      const double again = speed(*next);
      if (beats(again, outcome.at_end)) outcome = {*next, at_start, again};
    }
    return outcome;
  }

 private:
  static bool beats(double challenger, double holder) { return challenger > 1.02 * holder; }

  std::optional<Candidate> untried_neighbour(const Candidate& centre,
                                             const std::vector<Candidate>& tried) const {
    for (const Candidate& candidate : neighbours(centre)) {
      if (std::find(tried.begin(), tried.end(), candidate) == tried.end()) return candidate;
    }
    return std::nullopt;
  }
};

}  // namespace ferryblas::cli
