#include "runtime/copy_threads.h"

#include <ctime>
#include <mutex>
#include <set>

#include "process/idle_spin.h"
#include "support/catch.h"

namespace ferryblas::runtime {
namespace {

using namespace std::chrono_literals;

TEST_CASE("the posting thread stands in for threads that are awake but get nowhere") {
  constexpr Index others = 8;
  constexpr Index parts = 32;
  std::vector<std::byte> memory(parts * 64 * 1024);
  std::atomic<Index> stuck = 0;
  std::atomic<bool> may_go_on = false;
  Index own_parts = 0;
  CopyJob job{[&, poster = std::this_thread::get_id()](std::byte*, Range) {
                if (std::this_thread::get_id() == poster) return static_cast<void>(++own_parts);
                for (++stuck; !may_go_on;) std::this_thread::sleep_for(1ms);
              },
              memory};
  CopyThreads threads(others + 1, 1ms);
  threads.post(up, job);
  const auto deadline = std::chrono::steady_clock::now() + 30s;
  const auto has_time = [&] { return std::chrono::steady_clock::now() < deadline; };
  while (stuck < others && has_time()) std::this_thread::yield();
  while (own_parts < parts - others && has_time()) threads.stand_in();
  may_go_on = true;
  CHECK(stuck == others);
  CHECK(own_parts == parts - others);
}

TEST_CASE("threads that are laid off take no part, and come back when they are employed") {
  std::vector<std::byte> memory(Index{32} * 64 * 1024);
  CopyThreads threads(4, 1ms);
  for (const std::size_t employed : {2, 4, 3}) {
    threads.employ(static_cast<Index>(employed));
    std::this_thread::sleep_for(50ms);
    std::mutex mutex;
    std::set<std::thread::id> workers;
    CopyJob job{[&](std::byte*, Range) {
                  std::this_thread::sleep_for(20ms);
                  const std::lock_guard lock(mutex);
                  workers.insert(std::this_thread::get_id());
                },
                memory};
    threads.post(up, job);
    while (!job.is_done()) std::this_thread::sleep_for(1ms);
    CHECK(workers.size() == employed - 1);
  }
}

TEST_CASE("idle threads give up their cores for the host BLAS, and wake for the next job") {
  const auto cores_in_use = [] {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(100ms);
    return static_cast<double>(std::clock() - before) / (0.1 * CLOCKS_PER_SEC);
  };
  std::vector<std::byte> memory(Index{32} * 64 * 1024);
  CopyThreads threads(3, 1h);
  for (int round = 0; round < 2; ++round) {
    CopyJob job{[](std::byte*, Range) { std::this_thread::sleep_for(5ms); }, memory};
    threads.post(up, job);
    while (!job.is_done()) std::this_thread::sleep_for(1ms);
    CHECK_FALSE(IdleSpin::is_over());
    end_idle_spins();
    cores_in_use();
    CHECK(cores_in_use() < 0.01);
  }
}

}  // namespace
}  // namespace ferryblas::runtime
