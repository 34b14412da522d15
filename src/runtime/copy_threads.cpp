#include "runtime/copy_threads.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cfenv>
#include <system_error>

#include "process/cores.h"
#include "process/idle_spin.h"
#include "process/thread.h"

namespace ferryblas::runtime {

namespace {

// Bytes. Small enough that every thread gets some of a small chunk, and that the posting thread is
// soon back at its queues.
constexpr Index smallest_part = Index{64} * 1024;

constexpr int everybody = std::numeric_limits<int>::max();

void sleep_on(std::atomic<int>& word, int while_it_is) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, while_it_is, nullptr, nullptr, 0);
}

void wake_on(std::atomic<int>& word, int count) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, count, nullptr, nullptr, 0);
}

}  // namespace

CopyThreads::CopyThreads(Index threads, std::chrono::microseconds patience) : patience_(patience) {
  employ(threads);
}

CopyThreads::~CopyThreads() {
  stopping_ = true;
  employ(std::ssize(threads_) + 1);
  wake(everybody);
  for (auto& thread : threads_) thread.join();
}

void CopyThreads::employ(Index threads) {
  try {
    while (std::ssize(threads_) + 1 < threads) {
      const auto number = static_cast<int>(threads_.size());
      threads_.push_back(start_thread("ferryblas copy", [this, number] { serve(number); }));
    }
  } catch (const std::system_error&) {
    // At the process's limit, those that did start do all the copying.
  }
  const auto others = static_cast<int>(std::min(threads - 1, std::ssize(threads_)));
  const int before = employed_.exchange(others);
  if (others > before) wake_on(employed_, everybody);
  if (others < before) wake(everybody);  // or a later wake might go to an unused thread
}

void CopyThreads::post(Direction direction, CopyJob& job) {
  PartQueue& queue = queues_[direction];
  const Index bytes = std::ssize(job.pinned);
  const Index part = round_up(ceil_div(bytes, most_parts), smallest_part);
  job.parts_left = ceil_div(bytes, part);
  Index posted = queue.posted.load(std::memory_order_relaxed);
  for_each_piece({0, bytes}, part, [&](Range piece) {
    queue.parts[posted++ % queue.parts.size()] = {&job, piece};
  });
  queue.posted = posted;
  if (bytes > part) wake(2);
}

bool CopyThreads::help() {
  const Direction first = favoured_;
  for (const Direction direction : {first, first == up ? down : up}) {
    PartQueue& queue = queues_[direction];
    Index next = queue.claimed.load(std::memory_order_relaxed);
    while (next < queue.posted.load(std::memory_order_acquire)) {
      if (!queue.claimed.compare_exchange_weak(next, next + 1)) continue;
      const auto [job, bytes] = queue.parts[next % queue.parts.size()];
      job->copy(job->pinned.data(), bytes);
      job->parts_left.fetch_sub(1, std::memory_order_release);
      return true;
    }
  }
  return false;
}

// After a call, a host BLAS's threads may spin on all other cores for a tenth of a second.
bool CopyThreads::stand_in() {
  const auto now = std::chrono::steady_clock::now();
  if (now - look_.time > std::chrono::microseconds(50)) {
    const Index claimed = queues_[up].claimed + queues_[down].claimed;
    const bool work_waits = has_work();
    look_ = {now, claimed, work_waits, look_.had_work && work_waits && claimed - look_.claimed < 3};
  }
  const bool are_too_few = employed_ - sleepers_ < 7;
  if (!(are_too_few || look_.was_stalled) || !help()) return false;
  ++look_.claimed;
  return true;
}

bool CopyThreads::has_work() const {
  return queues_[up].claimed < queues_[up].posted || queues_[down].claimed < queues_[down].posted;
}

void CopyThreads::wake(int count) {
  if (sleepers_ == 0) return;
  ++wakeups_;
  wake_on(wakeups_, count);
}

void CopyThreads::work_until_idle(int number) {
  using Clock = std::chrono::steady_clock;
  const IdleSpin idle_spin;
  auto busy = Clock::now();
  const auto expects_work = [&] {
    return Clock::now() - busy <= patience_ && !IdleSpin::is_over();
  };
  while (number < employed_ && (expects_work() || has_work())) {
    if (help()) {
      busy = Clock::now();
    } else {
      // While the host BLAS's threads spin, this one may share its core with a peer that has work.
      std::this_thread::yield();
    }
  }
}

void CopyThreads::serve(int number) {
  std::fesetenv(FE_DFL_ENV);
  run_on_all_cores_of_the_process();
  while (!stopping_) {
    if (const int employed = employed_; number >= employed) {
      sleep_on(employed_, employed);
      continue;
    }
    work_until_idle(number);
    const int seen = wakeups_;
    ++sleepers_;
    if (!has_work() && !stopping_ && number < employed_) sleep_on(wakeups_, seen);
    --sleepers_;
    // Waking a thread takes microseconds, so the threads wake one another.
    if (has_work()) wake(3);
  }
}

}  // namespace ferryblas::runtime
