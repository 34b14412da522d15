#include "process/fork.h"

#include <atomic>

#include "process/thread.h"

namespace ferryblas {
namespace {

using namespace std::chrono_literals;

// The forking thread may hold a lock of the loader that the scope waits for.
constexpr auto patience = 10s;

constinit std::atomic<int> scopes{0};
constinit std::atomic<int> forks{0};
constinit thread_local int own_scopes = 0;

// A driver forks only to run a tool, and the scope around it would be waiting for that.
void before_fork() {
  ++forks;
  if (is_thread_ours()) return;
  poll_until(std::chrono::steady_clock::now() + patience, [] { return scopes == own_scopes; });
}

void in_parent() { --forks; }

void in_child() {
  forks = 0;
  scopes = own_scopes;
}

}  // namespace

ForkDeferred::ForkDeferred() {
  static constinit std::atomic<bool> is_registered{false};
  if (!is_registered.exchange(true)) pthread_atfork(before_fork, in_parent, in_child);
  const auto enter = [] {
    ++scopes;
    if (forks == 0 || own_scopes > 0) return true;
    --scopes;
    return false;
  };
  poll_until(std::chrono::steady_clock::time_point::max(), enter);
  ++own_scopes;
}

ForkDeferred::~ForkDeferred() {
  --own_scopes;
  --scopes;
}

}  // namespace ferryblas
