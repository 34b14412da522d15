#include <malloc.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "support/problem.h"
#include "support/scenario.h"
#include "support/shim.h"

namespace guest {
namespace {

using namespace std::chrono_literals;
using Entries = std::filesystem::directory_iterator;

constexpr std::int64_t mib = 1 << 20;

struct Holdings {
  std::int64_t objects = shim::live_objects();
  std::int64_t descriptors = std::distance(Entries("/proc/self/fd"), {});
  std::int64_t heap = static_cast<std::int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd);
};

// How often the threads that we started have been on a core, and left it.
std::int64_t turns_of_our_threads() {
  std::int64_t turns = 0;
  for (const auto& task : Entries("/proc/self/task")) {
    std::ifstream status(task.path() / "status");
    std::string word;
    if (!(status >> word >> word) || word != "ferryblas") continue;
    for (std::int64_t count = 0; status >> word;) {
      if (word.ends_with("ctxt_switches:") && status >> count) turns += count;
    }
  }
  return turns;
}

// The check of a tensor-core kernel does this anyway, and takes a little memory.
void equip_for_small_calls() { EXPECT(is_solved_by_kernels(gemm(8, 8, 8))); }

SCENARIO(leaks_nothing_in_100000_calls) {
  const std::vector<Problem> small = assortment(4);
  const std::vector<Problem> large = assortment(140);
  const auto call = [&](int count) {
    for (int i = 0; i < count; ++i) {
      // Mostly the last two, which have the fewest commands.
      const int kind = i % 20 < 3 ? i % 20 : 3 + i % 2;
      EXPECT((i % 2000 < 5 ? large : small)[kind].is_solved());
    }
  };
  call(2001);
  const Holdings before;
  ferryblas_reset_counts();
  call(100'000);
  const Holdings after;
  set_context("the heap grew by " + std::to_string(after.heap - before.heap));
  EXPECT(calls_on(FERRYBLAS_ROUTE_DEVICE) == 100'000 && ferryblas_kernel_launches() >= 100'000);
  EXPECT(after.objects <= before.objects);
  EXPECT(after.descriptors == before.descriptors);
  EXPECT(after.heap - before.heap < 100'000);  // the least block, in every 32nd call
}

SCENARIO(idle_process_gives_buffers_back_and_sleeps) {
  set("threads", "4");
  const Problem problem = gemm(1500, 1500, 8);
  EXPECT(is_solved_by_kernels(problem));
  EXPECT(shim::device_bytes() > 16 * mib);
  wait_until([] { return shim::device_bytes() <= 8 * mib; });
  std::this_thread::sleep_for(200ms);
  const std::int64_t turns = turns_of_our_threads();
  const std::clock_t used = std::clock();
  std::this_thread::sleep_for(1s);
  EXPECT(std::clock() - used < CLOCKS_PER_SEC / 10);
  EXPECT(turns_of_our_threads() == turns);
  EXPECT(is_solved_by_kernels(problem));
}

SCENARIO(memory_stays_under_the_cap) {
  set("device_memory", "2M");
  const shim::Intercept hook([](std::string_view) {
    EXPECT(shim::device_bytes() <= 2 * mib);
    return 0;
  });
  for (const Problem& problem :
       {gemm(1600, 1600, 20), trsm(600, 90), gemv(1700, 1600), axpy(1'400'000), dot(1'400'000)}) {
    EXPECT(is_solved_by_kernels(problem));
  }
  EXPECT(shim::pinned_bytes() <= 256 * mib);
}

SCENARIO(memory_held_by_another_process_makes_tiles_shrink) {
  for (const Problem& problem :
       {gemm(900, 900, 50), trsm(600, 200), gemv(1200, 1200), axpy(1'000'000), dot(1'000'000)}) {
    set_context(problem.routine);
    in_child([&] {
      equip_for_small_calls();
      shim::leave_free(shim::device_bytes() + 3 * mib / 2);
      EXPECT(is_solved_by_kernels(problem));
      EXPECT(shim::refused_allocations() > 0);
    });
  }
}

// CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_RESOURCES and CL_OUT_OF_HOST_MEMORY.
SCENARIO(memory_that_is_refused_with_any_status_makes_rings_and_tiles_shrink) {
  for (const int status : {-4, -5, -6}) {
    in_child([&] {
      equip_for_small_calls();
      shim::leave_free(shim::device_bytes() + 3 * mib / 2, status);
      const shim::Intercept hook([=](std::string_view call) {
        return call == "clEnqueueMapBuffer" && shim::pinned_bytes() > 5 * mib ? status : 0;
      });
      EXPECT(is_solved_by_kernels(gemm(900, 900, 50)));
      EXPECT(shim::refused_allocations() > 0);
    });
  }
}

SCENARIO(memory_that_is_all_taken_is_an_error_in_device_mode) {
  const Problem problem = gemm(300, 300, 50);
  shim::leave_free(0);
  try {
    problem.is_solved();
    fail("an Error");
  } catch (const ferryblas::Error& error) {
    EXPECT(contains(error.what(), "CL_MEM_OBJECT_ALLOCATION_FAILURE"));
  }
  shim::leave_free(1024 * mib);
  EXPECT(is_solved_by_kernels(problem));
}

// Needs a host BLAS that is slower than the device.
SCENARIO(memory_that_is_all_taken_leaves_the_call_to_the_host_in_auto) {
  shim::pass_for_a_gpu();
  set("mode", "auto");
  set("device_memory", "64M");
  EXPECT(ferryblas_open_device("d") == 0);
  const Problem problem = gemm(700, 700, 700);
  shim::leave_free(0);
  for (int call = 0; call < 20 && shim::refused_allocations() == 0; ++call) {
    EXPECT(is_solved_by_host(problem));
  }
  EXPECT(shim::refused_allocations() > 0);
}

}  // namespace
}  // namespace guest
