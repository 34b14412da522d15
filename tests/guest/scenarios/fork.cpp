#include <unistd.h>

#include <atomic>
#include <set>
#include <thread>

#include "support/problem.h"
#include "support/scenario.h"
#include "support/shim.h"

namespace guest {
namespace {

using namespace std::chrono_literals;

void solve_on_host(const std::vector<Problem>& problems) {
  for (const Problem& problem : problems) EXPECT(is_solved_by_host(problem));
}

SCENARIO(fork_before_the_first_call_leaves_the_device_to_both) {
  in_child([] { EXPECT(is_solved_by_kernels(dot(1000))); });
  EXPECT(is_solved_by_kernels(dot(1000)));
}

SCENARIO(fork_after_a_call_leaves_the_device_to_the_parent) {
  const std::vector<Problem> problems = assortment(140);
  for (const Problem& problem : problems) EXPECT(is_solved_by_kernels(problem));
  in_child([&] {
    const shim::Intercept hook([](std::string_view) -> int { fail("no OpenCL call in a child"); });
    solve_on_host(problems);
    in_child([&] { solve_on_host(problems); });
  });
  for (const Problem& problem : problems) EXPECT(is_solved_by_kernels(problem));
}

SCENARIO(fork_without_a_host_blas_gives_the_child_an_error) {
  set("host_blas", "none");
  EXPECT(is_solved_by_kernels(dot(1000)));
  in_child([] {
    try {
      dot(1000).is_solved();
    } catch (const ferryblas::Error& error) {
      return EXPECT(contains(error.what(), "forked child"));
    }
    fail("an Error");
  });
}

// The driver may load a library whenever it compiles, and a child would inherit half of that.
SCENARIO(fork_waits_for_a_build) {
  std::atomic<int> builds = 0;
  std::atomic<bool> is_building = false;
  const shim::Intercept hook([&](std::string_view call) {
    if (call != "clBuildProgram" || builds++ > 0) return 0;
    is_building = true;
    std::this_thread::sleep_for(200ms);
    is_building = false;
    return 0;
  });
  std::thread caller([] { EXPECT(is_solved_by_kernels(dot(1000))); });
  wait_until([&] { return is_building || builds > 1; });
  in_child([&] { EXPECT(!is_building); });
  caller.join();
}

// The other thread holds whatever locks it holds at each kind of OpenCL call.
SCENARIO(fork_while_another_thread_is_inside_a_call) {
  const std::vector<Problem> problems = assortment(140);
  std::atomic<int> stops = 0;
  std::atomic<int> forks = 0;
  std::atomic<bool> is_done = false;
  std::set<std::string, std::less<>> seen;
  static thread_local bool is_caller = false;  // and not the thread that builds for it
  const shim::Intercept hook([&](std::string_view call) {
    if (!is_caller || !seen.emplace(call).second) return 0;
    ++stops;
    wait_until([&] { return forks == stops; });
    return 0;
  });
  std::thread caller([&] {
    is_caller = true;
    EXPECT(is_solved_by_kernels(problems[0]));
    is_done = true;
  });
  for (;; ++forks) {
    wait_until([&] { return is_done || stops > forks; });
    if (is_done) break;
    in_child([&] { solve_on_host(problems); });
  }
  caller.join();
  EXPECT(forks >= 12);
}

// Here it is loading the host BLAS and the driver, or compiling.
SCENARIO(fork_all_through_a_cold_start) {
  const Scratch cache;
  setenv("XDG_CACHE_HOME", cache.path().c_str(), 1);
  setenv("POCL_CACHE_DIR", cache.path().c_str(), 1);
  const Problem problem = dot(1000);
  const Problem another_routine = axpy(1000);
  for (int round = 0; round < 4; ++round) {
    in_child([&] {
      std::atomic<bool> is_done = false;
      std::thread caller([&] {
        EXPECT(is_solved_by_kernels(problem));
        is_done = true;
      });
      std::vector<pid_t> children;
      for (auto pause = 100us; !is_done; pause += pause / 8) {
        children.push_back(start_child([&] {
          set("mode", "host");  // the first may be early enough to open a device of their own
          EXPECT(problem.is_solved() && another_routine.is_solved());
        }));
        std::this_thread::sleep_for(pause);
      }
      caller.join();
      for (const pid_t child : children) join(child);
      EXPECT(children.size() > 1);
    });
  }
}

}  // namespace
}  // namespace guest
