#include "stats/log.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <span>
#include <utility>

#include "core/settings.h"
#include "process/untouched.h"
#include "stats/clock.h"
#include "stats/counters.h"

namespace ferryblas::stats {
namespace {

constinit std::atomic<Index> threads_in_calls{0};
constinit thread_local int depth_of_calls = 0;

// The threads that are in a small call, or have just left one. They may make millions, and must not
// write to one cache line for each. So each marks a slot of its own, and the slots are counted when
// a thread arrives, or else once a millisecond.
class SmallCallers {
 public:
  static void enter(Index time) { stay(time, longest_call); }
  static void leave(Index time) { stay(time, millisecond); }

  static Index count(Index time) {
    if (time > count_holds_until) {
      count_holds_until = time + millisecond;
      const auto taken = std::span(slots).first(std::min(threads.load(), slots.size()));
      present = std::ranges::count_if(taken, [&](const Slot& slot) { return slot.until > time; });
    }
    return present;
  }

 private:
  static constexpr Index millisecond = 1'000'000;
  static constexpr Index longest_call = 1000 * millisecond;  // a fork may lose a thread in one

  struct alignas(64) Slot {
    std::atomic<Index> until;
  };

  static void stay(Index time, Index length) {
    static constinit thread_local Slot* own = nullptr;
    if (own == nullptr) own = &slots[threads++ % slots.size()];
    if (own->until.exchange(time + length) < time) count_holds_until = 0;
  }

  static inline constinit std::array<Slot, 256> slots{};
  static inline constinit std::atomic<std::size_t> threads{0};
  static inline constinit std::atomic<Index> present{0}, count_holds_until{0};
};

// A clock that runs 1/n as fast while n threads are in calls, so that their times on it add up to
// the wall time. Only the summary needs it.
Index shared_clock(Index time) {
  static constinit std::atomic<Index> last_reading{0};
  static constinit std::atomic<Index> shared{0};
  if (settings().log != Log::summary) return time;
  return shared += (time - last_reading.exchange(time)) / TimedCall::callers();
}

void tell_launcher_once() {
  static constinit std::atomic<bool> told{false};
  if (!told.load(std::memory_order_relaxed) && !told.exchange(true)) tell_launcher();
}

void print_call(const char* routine, std::array<Index, 3> extents, const Outcome& outcome,
                Index nanoseconds) {
  tell_launcher_once();
  std::string shape = std::to_string(extents[0]);
  for (const Index extent : {extents[1], extents[2]}) {
    if (extent != 0) shape += 'x' + std::to_string(extent);
  }
  const Index microseconds = nanoseconds / 1000;
  dprintf(STDERR_FILENO, "ferryblas: %s %s %s (%s) %td.%03td ms\n", routine, shape.c_str(),
          outcome.route == Route::host ? "host" : "device", outcome.reason, microseconds / 1000,
          microseconds % 1000);
}

}  // namespace

constinit thread_local TimedCall::Amounts TimedCall::nested{};

TimedCall::TimedCall(bool is_small)
    : is_small_(is_small),
      start_(now()),
      shared_start_(is_small ? 0 : shared_clock(start_)),
      of_siblings_(std::exchange(nested, {})) {
  if (depth_of_calls++ > 0) return;
  if (is_small) {
    SmallCallers::enter(start_);
  } else {
    ++threads_in_calls;
  }
}

TimedCall::~TimedCall() {
  if (--depth_of_calls == 0 && !is_small_) --threads_in_calls;
  nested = depth_of_calls == 0 ? Amounts{} : of_siblings_;
}

Index TimedCall::callers() { return std::max<Index>(threads_in_calls, 1); }

Index TimedCall::recent_callers() {
  static constinit std::atomic<Index> most{1};
  static constinit std::atomic<Index> seen_at{0};
  const Index present = callers();
  if (present == 1 && most == 1) return 1;
  if (const Index time = now(); present >= most || time - seen_at > 100'000'000) {
    most = present;
    seen_at = time;
  }
  return most;
}

void TimedCall::enter(const Routine& routine, std::array<Index, 3> extents, const Outcome& outcome,
                      Index end) {
  if (is_small_ && depth_of_calls == 1) SmallCallers::leave(end);
  const Index elapsed = std::max<Index>(end - start_, 1);
  const Index wall = is_small_ ? elapsed / std::max(callers(), SmallCallers::count(end))
                               : std::clamp<Index>(shared_clock(end) - shared_start_, 0, elapsed);
  const Index operations = std::max(outcome.operations, nested.operations);
  of_siblings_ = {of_siblings_.nanoseconds + elapsed, of_siblings_.wall + wall,
                  of_siblings_.operations + operations};

  const bool is_on_device = outcome.route == Route::device;
  const bool is_estimated = is_on_device && outcome.expected_on_host > 0;
  const __int128 saved = is_estimated ? outcome.expected_on_host - elapsed : 0;
  Ledger& ledger = own_ledger();
  ledger.add(routine.name(), is_on_device, outcome.reason,
             {.calls = 1,
              .nanoseconds = elapsed - nested.nanoseconds,
              .wall = std::max<Index>(wall - nested.wall, 0),
              .operations = operations - nested.operations,
              .estimates = is_estimated ? 1 : 0,
              .saved = static_cast<Index>(saved * wall / elapsed)});
  const std::atomic_ref first_call(ledger.first_call), last_call(ledger.last_call);
  if (first_call == 0 || start_ < first_call) first_call = start_;
  if (end - last_call > 100'000) last_call = end;
  if (settings().log == Log::calls) print_call(routine.name(), extents, outcome, elapsed);
}

void log_settled_call(const char* routine) {
  if (settings().log == Log::silent) return;
  const ErrnoGuard errno_guard;
  const CancelGuard cancel_guard;
  tell_launcher_once();
  if (settings().log != Log::calls) return;
  dprintf(STDERR_FILENO, "ferryblas: %s - settled (nothing to route) 0.000 ms\n", routine);
}

}  // namespace ferryblas::stats
