#include "core/thread.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <set>

namespace ferryblas {
namespace {

using namespace std::chrono_literals;

constexpr std::array faults{SIGSEGV, SIGBUS, SIGFPE, SIGILL};

// Nothing sends this signal. Blocking all others marks a thread as ours, and those that it starts.
constexpr int mark = SIGSTKFLT;

// A thread of the program's bears the mark too while it is in a scope.
constinit std::atomic<std::uint64_t> scopes_entered{0};
constinit std::atomic<std::uint64_t> scopes_left{0};

constinit std::atomic<pid_t> process_without_main{0};
constinit sigset_t mask_of_main{};

constexpr std::uint64_t bit(int signal) { return std::uint64_t{1} << (signal - 1); }

bool bears_mark(std::uint64_t blocked) {
  blocked |= bit(SIGKILL) | bit(SIGSTOP);
  for (const int fault : faults) blocked |= bit(fault);
  constexpr std::uint64_t standard_signals = bit(32) - 1;
  return (blocked & standard_signals) == (standard_signals & ~bit(mark));
}

// The threads of this process, if none of them is the program's and alive.
std::optional<std::set<std::string>> threads_if_all_ours() {
  std::set<std::string> threads;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::ifstream status(task.path() / "status");
    bool is_ours = false;
    for (std::string line; !is_ours && std::getline(status, line);) {
      is_ours = line.starts_with("State:\tZ") ||
                (line.starts_with("SigBlk:") && bears_mark(std::stoull(line.substr(7), {}, 16)));
    }
    if (!is_ours) return std::nullopt;
    threads.insert(task.path());
  }
  return threads;
}

// One listing may miss a thread that starts as another ends.
bool has_program_ended() {
  const std::uint64_t left = scopes_left;
  const auto threads = threads_if_all_ours();
  return threads && threads == threads_if_all_ours() && scopes_entered == left;
}

void exit_with_the_program() try {
  while (!has_program_ended()) std::this_thread::sleep_for(100ms);
  pthread_sigmask(SIG_SETMASK, &mask_of_main, nullptr);
  std::exit(0);
} catch (const std::exception&) {
  // Without /proc there is no telling.
}

// Whichever comes last calls this: the end of the main thread, or the start of one of ours.
void watch_if_needed() {
  static constinit std::atomic<bool> is_watching{false};
  if (scopes_entered == 0 || process_without_main != getpid() || is_watching.exchange(true)) return;
  try {
    start_thread("ferryblas exit", exit_with_the_program).detach();
  } catch (const std::system_error&) {
    is_watching = false;
  }
}

}  // namespace

SignalsBlocked::SignalsBlocked() {
  ++scopes_entered;
  watch_if_needed();
  sigset_t blocked;
  sigfillset(&blocked);
  sigdelset(&blocked, mark);
  for (const int fault : faults) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_SETMASK, &blocked, &former_);
}

SignalsBlocked::~SignalsBlocked() {
  pthread_sigmask(SIG_SETMASK, &former_, nullptr);
  ++scopes_left;
}

void never_outlive_the_program() {
  const auto at_pthread_exit = [](void*) {
    pthread_sigmask(SIG_BLOCK, nullptr, &mask_of_main);
    process_without_main = getpid();
    watch_if_needed();
  };
  pthread_key_t key{};
  if (pthread_key_create(&key, at_pthread_exit) == 0) pthread_setspecific(key, &mask_of_main);
}

}  // namespace ferryblas
