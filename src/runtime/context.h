// All that calls share on one device: its tuning, its queues and their memory.
#pragma once

#include "runtime/pool.h"
#include "runtime/scheduler.h"
#include "tuning/tuning.h"

namespace ferryblas::runtime {

using tuning::Tuning;

// A scheduler with its device memory, for one job at a time. Both are made on first need.
struct Channel {
  std::mutex mutex;
  std::unique_ptr<Scheduler> scheduler;
  std::unique_ptr<Pool> pool;
  std::chrono::steady_clock::time_point last_used;
};

// Calls up to this size go on beside another thread's. A larger one is sooner done if it waits for
// its turn with all the copy threads.
inline constexpr Index largest_side_call = Index{32} << 20;

class Context {
 public:
  // The context of the best device, or of the best with double precision. It is made on first need,
  // and never destroyed: calls may come at any moment of the process's life.
  static Context& of_chosen_device(bool needs_double);

  // That of the device whose own arithmetic has `type`.
  static Context& serving(Type type) { return of_chosen_device(is_double(type)); }

  device::Device& device() { return device_; }
  const Tuning& tuning() const { return tuning_; }

  // For the tuner and the benchmarks, while no call is under way. A timeline gets the copies and
  // kernels of every later call that is not tiny.
  void retune(const Tuning& tuning, std::vector<Span>* timeline = nullptr);

 private:
  friend class Job;

  Context(device::Device& device, Index ranks_sharing);

  // Locks and equips the channel for a call that moves so many bytes.
  std::pair<Channel&, std::unique_lock<std::mutex>> channel_for(Index bytes);
  std::pair<Channel&, std::unique_lock<std::mutex>> lock_for(Index bytes, Index sides);
  Index memory_allowance() const;
  void release_when_idle();

  device::Device& device_;
  Index ranks_sharing_;
  Tuning tuning_;
  std::vector<Span>* timeline_ = nullptr;
  Channel main_;
  // Each has one queue, and its caller does the copying. The first is kept for tiny calls, so that
  // they never wait behind a long one.
  std::array<Channel, 16> sides_;
  std::atomic<Index> waits_{0};  // for a side channel, which are spread evenly
  std::atomic<int> jobs_{0};
  bool has_idle_thread_ = false;  // guarded by main_.mutex
};

// How many threads copy for a large call, the calling one included.
Index copy_thread_count();

}  // namespace ferryblas::runtime
