#include "stats/routine.h"

namespace ferryblas::stats {
namespace {

constinit std::atomic<Routine*> newest{nullptr};

}  // namespace

void Routine::enlist(const char* name) {
  const char* unnamed = nullptr;
  if (name_ != nullptr || !name_.compare_exchange_strong(unnamed, name)) return;
  next_ = newest;
  while (!newest.compare_exchange_weak(next_, this)) {
  }
}

Routine* Routine::first() { return newest; }

void Routine::Line::count_stranger(std::uintptr_t thread) {
  std::uintptr_t nobody = 0;
  if (owner == 0) owner.compare_exchange_strong(nobody, thread);
  ++by_others;
}

std::uint64_t Routine::small_calls() const {
  std::uint64_t calls = 0;
  for (const Line& line : small_calls_) calls += line.by_owner + line.by_others;
  return calls;
}

void Routine::count(Route route, std::uint64_t nanoseconds, std::uint64_t operations) {
  Totals& totals = totals_[static_cast<int>(route)];
  totals.calls += 1;
  totals.nanoseconds += nanoseconds;
  totals.operations += operations;
}

Counts Routine::counts(Route route) const {
  const Totals& totals = totals_[static_cast<int>(route)];
  Counts counts{totals.calls, totals.nanoseconds, totals.operations};
  const std::uint64_t forgotten = small_calls_at_reset_;
  if (route == Route::host) counts.calls += small_calls() - forgotten;
  return counts;
}

void Routine::reset_counts() {
  for (Totals& totals : totals_) totals.calls = totals.nanoseconds = totals.operations = 0;
  small_calls_at_reset_ = small_calls();
}

}  // namespace ferryblas::stats
