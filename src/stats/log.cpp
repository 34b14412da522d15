#include "stats/log.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "core/settings.h"
#include "process/untouched.h"
#include "stats/clock.h"
#include "stats/counters.h"

namespace ferryblas::stats {
namespace {

constinit std::atomic<Index> threads_in_calls{0};
constinit thread_local int depth_of_calls = 0;

// Threads that make small calls may make millions, and must not write to one cache line for each.
// So they answer a roll call, about once a millisecond.
class SmallCallers {
 public:
  static Index count(Index time) {
    return round_of(time) > latest_round + 1 ? 0 : std::max<Index>(present, before);
  }

  static void answer(Index time) {
    static constinit thread_local Index answered = 0;
    const Index round = round_of(time);
    if (std::exchange(answered, round) == round) return;
    if (const Index last = latest_round.exchange(round); last < round) {
      const Index answers = present.exchange(0);
      before = last + 1 == round ? answers : 0;
    }
    ++present;
  }

 private:
  static Index round_of(Index time) { return time >> 20; }

  static inline constinit std::atomic<Index> latest_round{0}, present{0}, before{0};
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
    SmallCallers::answer(start_);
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
  if (settings().log == Log::summary) {
    const std::atomic_ref last_call(ledger.last_call);
    if (end - last_call > 100'000 && last_call.exchange(end) == 0) ledger.first_call = start_;
  } else if (settings().log == Log::calls) {
    print_call(routine.name(), extents, outcome, elapsed);
  }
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
