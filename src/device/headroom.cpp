#include "device/headroom.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <mutex>
#include <vector>

#include "device/driver_use.h"
#include "process/thread.h"

namespace ferryblas::device {
namespace {

constexpr std::size_t mib = 1 << 20;

constinit std::mutex stacks_mutex;
constinit int stack_scopes = 0;
constinit std::size_t programs_stack = 0;

// Returns the former size.
std::size_t set_default_stack(std::size_t least, bool may_shrink) {
  pthread_attr_t attributes;
  if (pthread_getattr_default_np(&attributes) != 0) return least;
  std::size_t former = 0;
  pthread_attr_getstacksize(&attributes, &former);
  pthread_attr_setstacksize(&attributes, may_shrink ? least : std::max(least, former));
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
  return former;
}

void require_memory(std::size_t bytes) {
  std::size_t mapped = 0;
  std::size_t data = 0;
  std::size_t other = 0;
  std::ifstream pages("/proc/thread-self/statm");
  pages >> mapped >> other >> other >> other >> other >> data;
  for (const auto& [resource, used] : {std::pair(RLIMIT_AS, mapped), {RLIMIT_DATA, data}}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur < used * getpagesize() + bytes) {
      throw Unavailable("the OpenCL drivers may need " + std::to_string(bytes / mib) +
                        " MiB of address space, which is more than `ulimit -" +
                        (resource == RLIMIT_AS ? "v" : "d") + "` leaves");
    }
  }
}

// The limit may be the user's or a container's, and other processes count, so only trying tells.
void require_threads(std::size_t count) {
  std::mutex gate;
  std::unique_lock closed(gate);
  std::vector<std::thread> threads;
  threads.reserve(count);
  try {
    while (threads.size() < count) {
      threads.push_back(start_thread("ferryblas probe", [&] { const std::lock_guard pass(gate); }));
    }
  } catch (const std::system_error&) {
    // The count below reports it, once the threads that did start have been joined.
  }
  closed.unlock();
  for (auto& thread : threads) thread.join();
  if (threads.size() < count) {
    throw Unavailable("the OpenCL drivers may need " + std::to_string(count) +
                      " threads, which is more than the limit on processes leaves");
  }
}

}  // namespace

// Every driver brings a compiler. One for the CPU also gives each core a thread, with a stack and a
// heap of its own.
void require_headroom(const Stage& stage) {
  const bool is_gpu_only = std::ranges::all_of(stage.drivers, &Driver::is_gpu_only);
  const auto cores = is_gpu_only ? 0 : static_cast<std::size_t>(sysconf(_SC_NPROCESSORS_ONLN));
  require_memory((1024 + 96 * cores) * mib);
  require_threads(cores + 8);
}

LargeStacks::LargeStacks() {
  const std::lock_guard lock(stacks_mutex);
  if (stack_scopes++ == 0) programs_stack = set_default_stack(8 * mib, /*may_shrink=*/false);
}

LargeStacks::~LargeStacks() {
  const std::lock_guard lock(stacks_mutex);
  if (--stack_scopes == 0) set_default_stack(programs_stack, /*may_shrink=*/true);
}

}  // namespace ferryblas::device
