#include "process/loader_lock.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstring>

#include "process/fork.h"
#include "process/image.h"
#include "process/thread.h"

namespace ferryblas {
namespace {

struct LoaderState {
  pid_t owner = 0;  // of the lock: a thread's id, or 0
  std::uint32_t loads = 0;
};

// No call tells who holds the lock. But glibc's loader keeps its locks in the variable
// _rtld_global, this one first, as recursive mutexes that name their owner.
LoaderState read_loader_state() {
  const ForkDeferred deferred;
  LoaderState state;
  std::span<const std::byte> variable;
  Image::for_each([&](const Image& image) {
    state.loads = static_cast<std::uint32_t>(image.loads());
    if (image.holds(reinterpret_cast<const void*>(_r_debug.r_brk))) {
      variable = image.find("_rtld_global");
    }
  });
  pthread_mutex_t mutex;
  for (; variable.size() >= sizeof mutex; variable = variable.subspan(alignof(pthread_mutex_t))) {
    std::memcpy(&mutex, variable.data(), sizeof mutex);
    const auto& fields = mutex.__data;
    const bool is_locked = (fields.__lock == 1 || fields.__lock == 2) && fields.__count > 0;
    if (is_locked && fields.__kind == PTHREAD_MUTEX_RECURSIVE && fields.__nusers == 1) {
      return {fields.__owner, state.loads};
    }
  }
  return state;
}

pid_t own_thread_id() { return static_cast<pid_t>(syscall(SYS_gettid)); }

}  // namespace

bool holds_loader_lock() { return read_loader_state().owner == own_thread_id(); }

bool await_loader(std::chrono::milliseconds patience) {
  using std::chrono::steady_clock;
  // The hold that was seen last, as its owner and the count of loads, and when it was first seen.
  static constinit std::atomic<std::uint64_t> hold{0};
  static constinit std::atomic<steady_clock::time_point> since{};
  bool is_free = false;
  poll_until(steady_clock::time_point::max(), [&] {
    const auto [owner, loads] = read_loader_state();
    if (owner == 0) hold = 0;
    is_free = owner == 0 || owner == own_thread_id();
    if (is_free) return true;
    const std::uint64_t seen = std::uint64_t{loads} << 32 | static_cast<std::uint32_t>(owner);
    if (hold != seen) {
      since = steady_clock::now();
      hold = seen;
    }
    return steady_clock::now() - since.load() >= patience;
  });
  return is_free;
}

}  // namespace ferryblas
