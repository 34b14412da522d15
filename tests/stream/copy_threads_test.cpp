#include "runtime/copy_threads.h"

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

}  // namespace
}  // namespace ferryblas::runtime
