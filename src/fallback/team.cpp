#include "fallback/team.h"

#include <system_error>

#include "process/cores.h"
#include "process/idle_spin.h"
#include "process/thread.h"

namespace ferryblas::fallback {
namespace {

constexpr std::chrono::milliseconds helpers_patience{2};

// Gives up at the deadline. Now and then lets another thread have the core.
template <class Condition>
bool spin_until(std::chrono::steady_clock::time_point deadline, Condition condition) {
  for (unsigned turn = 1; !condition(); ++turn) {
    relax();
    if (turn % 256 != 0) continue;
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

template <class Condition>
bool spin_for_a_moment(Condition condition) {
  return spin_until(std::chrono::steady_clock::now() + helpers_patience, condition);
}

}  // namespace

std::shared_ptr<Team> Team::start(Index size) {
  auto team = std::make_shared<Team>(size);
  start_helper(team, 1);
  return team;
}

// Each helper starts two more, so that the caller pays for one.
void Team::start_helper(const std::shared_ptr<Team>& team, Index index) try {
  if (index >= team->size_) return;
  start_thread("ferryblas rows", [team, index] {
    if (index == 1) run_on_all_cores_of_the_process();  // and the others inherit that
    start_helper(team, 2 * index);
    start_helper(team, 2 * index + 1);
    team->help(index);
    // Ending takes a core for longer than falling asleep, and the host's threads may want it now.
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }).detach();
} catch (const std::system_error&) {
  // At the process's limit, the others do this one's share.
}

void Team::await_helpers() const {
  spin_for_a_moment([&] { return present_ == size_ - 1; });
}

void Team::share_out(const void* work, Invoke invoke) {
  for (Index i = 0; i < size_; ++i) {
    shares_[i].work = work;
    shares_[i].invoke = invoke;
    shares_[i].state.store(posted, std::memory_order_release);
  }
  for (Index i = 0; i < size_; ++i) try_share(i);
  for (Index i = 0; i < size_; ++i) {
    spin_until(std::chrono::steady_clock::time_point::max(),
               [&] { return shares_[i].state == done; });
  }
}

bool Team::try_share(Index index) {
  Share& share = shares_[index];
  State expected = posted;
  if (share.state != posted || !share.state.compare_exchange_strong(expected, taken)) return false;
  share.invoke(share.work, index);
  share.state.store(done, std::memory_order_release);
  return true;
}

void Team::help(Index index) {
  const IdleSpin idle_spin;
  const auto must_leave = [&] { return is_dismissed_ || IdleSpin::is_over(); };
  ++present_;
  while (!must_leave() && spin_for_a_moment([&] { return try_share(index) || must_leave(); })) {
  }
  --present_;
}

}  // namespace ferryblas::fallback
