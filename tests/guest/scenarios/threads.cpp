#include <unistd.h>

#include <atomic>
#include <latch>
#include <thread>

#include "support/problem.h"
#include "support/scenario.h"
#include "support/shim.h"

namespace guest {
namespace {

constexpr int thread_count = 64;

// Each thread has numbers of its own, and all make their first call together. Returns the calls.
std::uint64_t call_from_every_thread() {
  std::atomic<std::uint64_t> calls = 0;
  std::latch start(thread_count);
  std::vector<std::thread> threads;
  threads.reserve(thread_count);
  for (int seed = 0; seed < thread_count; ++seed) {
    threads.emplace_back([&, seed] {
      const std::vector<Problem> problems = assortment(seed % 4 == 0 ? 140 : 9 + seed / 2, seed);
      start.arrive_and_wait();
      for (std::size_t turn = 0; turn < problems.size(); ++turn, ++calls) {
        EXPECT(problems[(seed + turn) % problems.size()].is_solved());
      }
    });
  }
  for (auto& thread : threads) thread.join();
  return calls;
}

SCENARIO(threads_all_get_their_answers_from_the_device) {
  const std::uint64_t calls = call_from_every_thread();
  EXPECT(calls_on(FERRYBLAS_ROUTE_DEVICE) == calls);
  EXPECT(ferryblas_kernel_launches() >= calls);
  EXPECT(shim::pinned_bytes() + shim::device_bytes() <= 256 << 20);
}

SCENARIO(threads_all_get_their_answers_in_auto) {
  set("mode", "auto");
  const std::uint64_t calls = call_from_every_thread();
  EXPECT(calls_on(FERRYBLAS_ROUTE_HOST) + calls_on(FERRYBLAS_ROUTE_DEVICE) == calls);
}

SCENARIO(threads_get_their_answers_while_the_device_fails_now_and_then) {
  set("on_error", "host");
  std::atomic<int> downloads = 0;
  const shim::Intercept hook([&](std::string_view call) {
    return call == "clEnqueueReadBuffer" && ++downloads % 7 == 0 ? -5 : 0;
  });
  output_of(STDERR_FILENO, call_from_every_thread);
  EXPECT(calls_on(FERRYBLAS_ROUTE_HOST) > 0 && calls_on(FERRYBLAS_ROUTE_DEVICE) > 0);
}

SCENARIO(threads_with_small_calls_pass_a_large_one) {
  EXPECT(gemm(40, 40, 40).is_solved());  // both would wait for the check of a tensor-core kernel
  std::atomic<bool> is_held = false;
  std::atomic<bool> may_go_on = false;
  const shim::Intercept hook([&](std::string_view call) {
    if (call.starts_with("clEnqueueReadBuffer") && !is_held.exchange(true))
      wait_until([&] { return may_go_on.load(); });
    return 0;
  });
  // A smaller one may run in pinned memory, with no download.
  std::thread large([] { EXPECT(gemm(1100, 1100, 40).is_solved()); });
  wait_until([&] { return is_held.load(); });
  for (const Problem& small : assortment(40)) EXPECT(is_solved_by_kernels(small));
  set("mode", "auto");
  for (const Problem& small : assortment(40)) EXPECT(is_solved_by_host(small));
  may_go_on = true;
  large.join();
}

}  // namespace
}  // namespace guest
