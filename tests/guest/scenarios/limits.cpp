// A driver that lacks stack, address space or threads ends the process.
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include "support/problem.h"
#include "support/scenario.h"

namespace guest {
namespace {

std::size_t default_stack(std::size_t to = 0) {
  pthread_attr_t attributes;
  pthread_getattr_default_np(&attributes);
  if (to != 0) pthread_attr_setstacksize(&attributes, to);
  pthread_setattr_default_np(&attributes);
  pthread_attr_getstacksize(&attributes, &to);
  pthread_attr_destroy(&attributes);
  return to;
}

void expect_host_until_lifted(int resource, rlim_t most, const char* cause) {
  const Problem problem = dot(1000);
  rlimit former{};
  getrlimit(resource, &former);
  const rlimit tight{most, former.rlim_max};
  EXPECT(setrlimit(resource, &tight) == 0);
  // No limit on processes binds root.
  const bool is_root = getuid() == 0;
  if (is_root) EXPECT(setresuid(65534, 65534, 0) == 0);

  EXPECT(is_solved_by_host(problem));
  set("mode", "auto");
  EXPECT(contains(output_of(STDERR_FILENO, [] { ferryblas_open_device("d"); }), cause));

  if (is_root) EXPECT(setresuid(0, 0, 0) == 0);
  EXPECT(setrlimit(resource, &former) == 0);
  set("mode", "device");
  EXPECT(is_solved_by_kernels(problem));
}

SCENARIO(limits_on_the_stack_do_not_reach_the_driver) {
  const Scratch cache;
  setenv("XDG_CACHE_HOME", cache.path().c_str(), 1);
  setenv("POCL_CACHE_DIR", cache.path().c_str(), 1);
  constexpr std::size_t small = std::size_t{128} * 1024;
  default_stack(small);  // as `ulimit -s 128` does
  std::thread([] { EXPECT(is_solved_by_kernels(dot(1'000'000))); }).join();
  EXPECT(default_stack() == small);
}

SCENARIO(limits_on_memory_keep_calls_on_the_host) {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlim_t most = pages * getpagesize() + (400 << 20);
  in_child([&] { expect_host_until_lifted(RLIMIT_AS, most, "ulimit -v"); });
  in_child([&] { expect_host_until_lifted(RLIMIT_DATA, most, "ulimit -d"); });
}

SCENARIO(limits_on_processes_keep_calls_on_the_host) {
  for (const rlim_t most : {1, 3}) {
    in_child([&] { expect_host_until_lifted(RLIMIT_NPROC, most, "thread"); });
  }
}

}  // namespace
}  // namespace guest
