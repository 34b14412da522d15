#include "process/cores.h"

#include <sched.h>
#include <unistd.h>

#include <fstream>
#include <utility>

#include "core/range.h"
#include "core/text.h"
#include "process/node.h"

namespace ferryblas {
namespace {

namespace fs = std::filesystem;

constinit thread_local Index thread_limit = 0;

cpu_set_t cores_of_the_process() {
  cpu_set_t all;
  CPU_ZERO(&all);
  const auto add = [&](pid_t thread) {
    cpu_set_t own;
    if (sched_getaffinity(thread, sizeof own, &own) == 0) CPU_OR(&all, &all, &own);
  };
  add(0);
  std::error_code failure;
  for (fs::directory_iterator task("/proc/self/task", failure), end; task != end;
       task.increment(failure)) {
    add(parse_number<pid_t>(task->path().filename().native()).value_or(0));
  }
  return all;
}

// Version 2 has both numbers in one file. Where there is no quota, it says "max" and version 1 -1.
std::optional<Index> quota_of(const fs::path& group) {
  Index quota = 0;
  Index period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return ceil_div(quota, period);
}

}  // namespace

std::optional<Index> cgroup_quota(const fs::path& root) {
  std::optional<Index> tightest;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    if (!controllers.empty() && (',' + controllers + ',').find(",cpu,") == std::string::npos)
      continue;
    // In a container, the mount's own folder may be the group.
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      if (const auto quota = quota_of(root / "sys/fs/cgroup" / controllers / group)) {
        tightest = std::min(*quota, tightest.value_or(*quota));
      }
      if (group.empty()) break;
    }
  }
  return tightest;
}

Index available_cores() {
  const Index online = sysconf(_SC_NPROCESSORS_ONLN);
  const Index on_node = std::min(online, cgroup_quota().value_or(online));
  const cpu_set_t cores = cores_of_the_process();
  const Index allowed = CPU_COUNT(&cores) > 0 ? CPU_COUNT(&cores) : online;
  return std::max<Index>(1, std::min(allowed, on_node / node_share().ranks));
}

void run_on_all_cores_of_the_process() {
  const cpu_set_t cores = cores_of_the_process();
  sched_setaffinity(0, sizeof cores, &cores);
}

ThreadLimit::ThreadLimit(Index threads) : former_(std::exchange(thread_limit, threads)) {}

ThreadLimit::~ThreadLimit() { thread_limit = former_; }

Index ThreadLimit::applied_to(Index threads) {
  return thread_limit > 0 ? std::min(threads, thread_limit) : threads;
}

}  // namespace ferryblas
