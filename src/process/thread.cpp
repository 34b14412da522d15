#include "process/thread.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <set>

namespace ferryblas {
namespace {

using namespace std::chrono_literals;

// A thread of the program's is marked too while it is in a scope.
constinit std::atomic<std::uint64_t> scopes_entered{0};
constinit std::atomic<std::uint64_t> scopes_left{0};

constinit std::atomic<pid_t> process_without_main{0};
constinit sigset_t mask_of_main{};

// Drivers rename their threads and change their signal masks. What they inherit and leave alone is
// the policy for memory errors, so stating the usual one outright marks a thread as ours. The
// kernel shows that as PF_MCE_PROCESS without PF_MCE_EARLY.
bool is_ours_or_gone(const std::filesystem::path& task) {
  std::string line;
  std::getline(std::ifstream(task / "stat"), line, '\0');
  char state = 0;
  unsigned flags = 0;
  const char* after_name = line.c_str() + (line.rfind(')') + 1);
  if (std::sscanf(after_name, " %c %*d %*d %*d %*d %*d %u", &state, &flags) != 2) return false;
  return state == 'Z' || (flags & 0x08000080) == 0x80;
}

void set_memory_error_policy(long policy) {
  prctl(PR_MCE_KILL, long{PR_MCE_KILL_SET}, policy, 0L, 0L);
}

// The threads of this process, if none of them is the program's and alive.
std::optional<std::set<std::string>> threads_if_all_ours() {
  std::set<std::string> threads;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    if (!is_ours_or_gone(task)) return std::nullopt;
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
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &former_);
  former_policy_ = prctl(PR_MCE_KILL_GET, 0L, 0L, 0L, 0L);
  set_memory_error_policy(PR_MCE_KILL_LATE);
}

SignalsBlocked::~SignalsBlocked() {
  set_memory_error_policy(former_policy_);
  pthread_sigmask(SIG_SETMASK, &former_, nullptr);
  ++scopes_left;
}

bool is_thread_ours() { return prctl(PR_MCE_KILL_GET, 0L, 0L, 0L, 0L) == PR_MCE_KILL_LATE; }

void never_outlive_the_program() {
  const auto at_pthread_exit = [](void*) {
    if (is_thread_ours()) return;  // the program's threads bear the mark too
    pthread_sigmask(SIG_BLOCK, nullptr, &mask_of_main);
    process_without_main = getpid();
    watch_if_needed();
  };
  pthread_key_t key{};
  if (pthread_key_create(&key, at_pthread_exit) == 0) pthread_setspecific(key, &mask_of_main);
}

}  // namespace ferryblas
