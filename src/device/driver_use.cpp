#include "device/driver_use.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "process/thread.h"

namespace ferryblas::device {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto longest_wait_for_calls = 30s;

// A call that starts during the exit is safest if it never does: the host BLAS ends too. But an
// exit handler may be waiting for its thread.
constexpr auto pause_for_late_calls = 1s;

constinit std::atomic<pid_t> using_process{0};
constinit std::atomic<int> users{0};
constinit std::atomic<Clock::time_point> pause_end{};
constinit std::atomic<bool> has_ended{false};
constinit thread_local int depth = 0;
constinit thread_local bool is_exiting = false;
constinit thread_local bool is_in_background = false;

void wait_for_calls() {
  if (using_process != 0 && using_process != getpid()) return;  // they are the parent's
  is_exiting = true;
  pause_end = Clock::time_point::max();
  // A signal handler may exit in the middle of a call, which then holds up the others for good.
  static const auto deadline = Clock::now() + (depth > 0 ? 0s : longest_wait_for_calls);
  if (depth > 0) has_ended = true;
  depth = 0;
  poll_until(deadline, [] { return users == 0; });
  pause_end = Clock::now() + pause_for_late_calls;
}

bool try_to_enter() {
  ++users;
  const Clock::time_point end = pause_end;
  if (end == Clock::time_point{} || is_exiting || Clock::now() >= end) return true;
  --users;
  return false;
}

// The main thread may leave every call to other threads, and run no code of ours but this.
[[gnu::constructor]] void meet_main_thread() { precede_all_at_exit(); }

}  // namespace

DriverUse::DriverUse(bool is_last_resort) {
  if (depth == 0) {
    if (using_process == 0) using_process = getpid();
    poll_until(Clock::time_point::max(), try_to_enter);
    if (has_ended && !is_last_resort) {
      --users;
      throw Unavailable("the process is exiting");
    }
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  ++depth;
}

DriverUse::~DriverUse() {
  if (--depth > 0) return;
  std::fesetenv(&callers_);
  --users;
}

void precede_driver_at_exit() {
  std::atexit([] {
    wait_for_calls();
    has_ended = true;
  });
}

void precede_all_at_exit() {
  struct Sentinel {
    ~Sentinel() { wait_for_calls(); }
  };
  static constinit thread_local bool is_known = false;
  if (std::exchange(is_known, true)) return;
  // The main thread's objects are destroyed only by exit, and before it does anything else.
  if (syscall(SYS_gettid) == getpid()) {
    thread_local const Sentinel sentinel;
    never_outlive_the_program();
  }
}

InBackground::InBackground() { is_in_background = true; }
InBackground::~InBackground() { is_in_background = false; }
bool InBackground::is_this_thread() { return is_in_background; }

bool is_thread_exiting() { return is_exiting; }

bool has_driver_ended() {
  return has_ended || (is_in_background && pause_end.load() != Clock::time_point{});
}

}  // namespace ferryblas::device
