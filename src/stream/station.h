// All that calls share on one device: its tuning, its kernels, its ferries and their memory.
#pragma once

#include "stream/ferry.h"
#include "stream/multiplier.h"
#include "stream/workspace.h"

namespace ferryblas::stream {

// A ferry with its device memory, for one call at a time. Both are made on first need.
struct Berth {
  std::mutex mutex;
  std::unique_ptr<Ferry> ferry;
  std::unique_ptr<Workspace> workspace;
  std::chrono::steady_clock::time_point last_used;
};

class Station {
 public:
  // The station of the device that computes in `type`. It is made on first need, and never
  // destroyed: calls may come at any moment of the process's life.
  static Station& serving(Type type);

  device::Device& device() { return device_; }
  const Tuning& tuning() const { return tuning_; }

  // Not during a trip, since the tensor-core kernel takes one of its own to be checked.
  const Multiplier& multiplier(Type type);

  // For the tuner and the benchmarks, while no call is under way. A timeline gets the copies and
  // kernels of every later call that is not tiny.
  void retune(const Tuning& tuning, std::vector<Span>* timeline = nullptr);

 private:
  friend class Trip;

  struct LazyMultiplier {
    std::mutex mutex;
    std::optional<Multiplier> value;
  };

  Station(const device::Description& description, Index ranks_sharing);

  // Locks and equips the berth for a call that moves so many bytes.
  std::pair<Berth&, std::unique_lock<std::mutex>> berth_for(Index bytes);
  Index memory_allowance() const;
  void release_when_idle();

  device::Device device_;
  Index ranks_sharing_;
  Tuning tuning_;
  std::vector<Span>* timeline_ = nullptr;
  std::array<LazyMultiplier, 4> multipliers_;
  Berth large_;
  Berth small_;                      // so that a tiny call never waits behind a long one
  bool janitor_is_waiting_ = false;  // guarded by large_.mutex
};

}  // namespace ferryblas::stream
