#include "runtime/copy_threads.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cfenv>
#include <system_error>

#include "core/thread.h"

namespace ferryblas::runtime {

namespace {

// Small enough that every thread gets some of a small chunk, and that the posting thread is soon
// back at its queues.
constexpr Index smallest_part = Index{64} * 1024;

}  // namespace

CopyThreads::CopyThreads(Index threads, std::chrono::microseconds patience) : patience_(patience) {
  try {
    while (std::ssize(threads_) + 1 < threads) {
      threads_.push_back(start_thread("ferryblas copy", [this] { serve(); }));
    }
  } catch (const std::system_error&) {
    // At the process's limit, those that did start do all the copying.
  }
}

CopyThreads::~CopyThreads() {
  stopping_ = true;
  wake(static_cast<int>(threads_.size()));
  for (auto& thread : threads_) thread.join();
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
  const bool are_too_few = std::ssize(threads_) - sleepers_ < 7;
  if (!(are_too_few || look_.was_stalled) || !help()) return false;
  ++look_.claimed;
  return true;
}

bool CopyThreads::has_work() const {
  return queues_[up].claimed < queues_[up].posted || queues_[down].claimed < queues_[down].posted;
}

void CopyThreads::wake(int count) {
  if (sleepers_ == 0) return;
  ++bell_;
  syscall(SYS_futex, &bell_, FUTEX_WAKE_PRIVATE, count, nullptr, nullptr, 0);
}

void CopyThreads::serve() {
  using Clock = std::chrono::steady_clock;
  std::fesetenv(FE_DFL_ENV);
  while (!stopping_) {
    for (auto busy = Clock::now(); Clock::now() - busy <= patience_ || has_work();) {
      if (help()) {
        busy = Clock::now();
      } else {
        // While the host BLAS's threads spin, this one may share its core with a peer that has
        // work.
        std::this_thread::yield();
      }
    }
    const int rung = bell_;
    ++sleepers_;
    if (!has_work() && !stopping_) {
      syscall(SYS_futex, &bell_, FUTEX_WAIT_PRIVATE, rung, nullptr, nullptr, 0);
    }
    --sleepers_;
    // Waking a thread takes microseconds, so the threads wake one another.
    if (has_work()) wake(3);
  }
}

}  // namespace ferryblas::runtime
