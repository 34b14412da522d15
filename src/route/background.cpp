#include "route/background.h"

#include <atomic>
#include <system_error>

#include "device/driver_use.h"
#include "process/cores.h"
#include "process/thread.h"
#include "route/clock.h"

namespace ferryblas::route::background {
namespace {

constinit std::atomic<bool> is_running{false};
constinit std::atomic<Index> opening_due_to_end{0};
constinit std::atomic<Kernels> in_the_making{0};

}  // namespace

bool start(const Errand& errand, std::function<void()> steps) try {
  if (is_running.exchange(true)) return true;
  opening_due_to_end = now() + in_nanoseconds(errand.opening);
  in_the_making = errand.kernels;
  start_thread("ferryblas open", [threads = errand.copy_threads, steps = std::move(steps)] {
    run_on_all_cores_of_the_process();
    const device::InBackground background;
    const ThreadLimit limit(threads);
    steps();
    is_running = false;
  }).detach();
  return true;
} catch (const std::system_error&) {
  is_running = false;
  return false;
}

bool is_at_work() { return is_running; }

bool is_making(Kernels wanted) { return is_running && (wanted & ~in_the_making) == 0; }

double seconds_until_open() { return in_seconds(std::abs(opening_due_to_end - now())); }

}  // namespace ferryblas::route::background
