#include "process/idle_spin.h"

#include <atomic>

#include "process/thread.h"

namespace ferryblas {
namespace {

using Clock = std::chrono::steady_clock;

// A thread may have lost its core, or stayed behind in a fork.
constexpr std::chrono::microseconds longest_wait{100};

constinit std::atomic<int> threads{0};
alignas(64) constinit std::atomic<bool> is_allowed{false};

}  // namespace

IdleSpin::IdleSpin() {
  ++threads;
  if (!is_allowed) is_allowed = true;
}

IdleSpin::~IdleSpin() { --threads; }

bool IdleSpin::is_over() { return !is_allowed; }

void end_idle_spins() {
  if (!is_allowed || !is_allowed.exchange(false)) return;
  const auto deadline = Clock::now() + longest_wait;
  while (threads > 0 && Clock::now() < deadline) relax();
}

}  // namespace ferryblas
