// How many cores our threads may keep busy, and which.
#pragma once

#include <filesystem>
#include <optional>

#include "core/scalar.h"

namespace ferryblas {

// Those on which any thread of this process may run, within its cgroups' quotas, divided among the
// MPI ranks that share them.
Index available_cores();

// The tightest quota of this process's cgroup and those above it, of either version, in whole
// cores.
std::optional<Index> cgroup_quota(const std::filesystem::path& root = "/");

// A new thread inherits its cores from the one that started it, which may be pinned to one.
void run_on_all_cores_of_the_process();

// While it lives, this thread's calls copy with at most so many threads. 0 is no limit.
class ThreadLimit {
 public:
  explicit ThreadLimit(Index threads);
  ~ThreadLimit();
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;

  static Index applied_to(Index threads);

 private:
  Index former_;
};

}  // namespace ferryblas
