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

std::uint64_t Routine::small_calls_ever() const {
  std::uint64_t calls = 0;
  for (const Line& line : small_calls_) calls += line.by_owner + line.by_others;
  return calls;
}

std::uint64_t Routine::small_calls() const {
  const std::uint64_t forgotten = small_calls_at_reset_;
  return small_calls_ever() - forgotten;
}

}  // namespace ferryblas::stats
