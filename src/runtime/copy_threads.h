// The threads that fill and empty pinned memory. One core cannot feed the link.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <span>
#include <thread>
#include <vector>

#include "core/range.h"

namespace ferryblas::runtime {

enum Direction : unsigned char { up, down };

// Copies the given bytes of a chunk between the caller's arrays and its pinned memory.
using Copy = std::function<void(std::byte* pinned, Range bytes)>;

struct CopyJob {
  Copy copy;
  std::span<std::byte> pinned;
  std::atomic<Index> parts_left = 0;

  bool is_done() const { return parts_left.load(std::memory_order_acquire) == 0; }
};

// Every thread serves both directions, the favoured one first. One thread at a time posts jobs; it
// counts as one of the `threads`, and should stand in when it has nothing else to do.
class CopyThreads {
 public:
  // How many jobs may be posted in a direction, counting from the oldest that is not done.
  static constexpr Index most_jobs = 64;

  // Idle threads watch for work for `patience` before they sleep.
  CopyThreads(Index threads, std::chrono::microseconds patience);
  ~CopyThreads();
  CopyThreads(const CopyThreads&) = delete;
  CopyThreads& operator=(const CopyThreads&) = delete;

  // From now on, so many copy. More are started if need be, and the others sleep.
  void employ(Index threads);
  Index employed() const { return employed_ + 1; }

  void post(Direction direction, CopyJob& job);

  void favour(Direction direction) {
    if (favoured_ != direction) favoured_ = direction;  // a store would disturb every reader
  }

  // Does one part of a job on this thread, if any is waiting.
  bool help();

  // The same for the posting thread, if the others are too few or get no turn on a core. Otherwise
  // it does more good by keeping the link busy.
  bool stand_in();

 private:
  static constexpr Index most_parts = 32;

  struct Part {
    CopyJob* job;
    Range bytes;
  };
  struct PartQueue {
    alignas(64) std::atomic<Index> posted = 0;
    alignas(64) std::atomic<Index> claimed = 0;
    std::array<Part, most_jobs * most_parts> parts;
  };

  // What the posting thread saw when it last looked at the queues.
  struct Look {
    std::chrono::steady_clock::time_point time;
    Index claimed = 0;  // and its own claims since
    bool had_work = false;
    bool was_stalled = false;
  };

  bool has_work() const;
  void wake(int count);
  void work_until_idle(int number);
  void serve(int number);

  std::array<PartQueue, 2> queues_;
  alignas(64) std::atomic<Direction> favoured_ = up;
  alignas(64) std::atomic<int> wakeups_ = 0;  // the futex on which idle threads sleep
  std::atomic<int> sleepers_ = 0;
  std::atomic<int> employed_ = 0;  // the first so many of threads_
  std::atomic<bool> stopping_ = false;
  std::chrono::microseconds patience_;
  std::vector<std::thread> threads_;
  alignas(64) Look look_;
};

}  // namespace ferryblas::runtime
