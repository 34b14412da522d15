#include "cli/process.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <string>
#include <system_error>

#include "cli/environment.h"
#include "stats/summary.h"

namespace ferryblas::cli {
namespace {

int checked(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

// All but the signals of job control, which must stop this process along with the command.
sigset_t relayed_signals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int stop : {SIGTSTP, SIGTTIN, SIGTTOU}) sigdelset(&signals, stop);
  return signals;
}

// Returns the child's wait status.
int relay_until_exit(pid_t child, const sigset_t& signals) {
  int status = 0;
  while (checked(waitpid(child, &status, WNOHANG), "waitpid") == 0) {
    siginfo_t signal{};
    if (sigwaitinfo(&signals, &signal) < 0) continue;
    // What a terminal sends has reached the child as well, but for a hang-up, which goes to the
    // leader of its session alone.
    const bool from_a_process = signal.si_code <= 0 && signal.si_pid != child;
    const bool hung_up = signal.si_signo == SIGHUP && getsid(0) == getpid();
    if (from_a_process || hung_up) kill(child, signal.si_signo);
  }
  return status;
}

// Reads the ledgers in the folder, and removes it. Nothing if no process has left a file.
std::optional<Summary> collect(const std::filesystem::path& folder) {
  std::optional<Summary> summary;
  std::error_code gone;
  const auto ledger = std::make_unique<Ledger>();
  for (const auto& entry : std::filesystem::directory_iterator(folder, gone)) {
    if (!summary) summary.emplace();
    std::ifstream file(entry.path());
    if (!file.read(reinterpret_cast<char*>(ledger.get()), sizeof(Ledger))) continue;
    std::string hosts;
    std::getline(file, hosts, '\0');
    summary->add(*ledger, hosts);
  }
  std::filesystem::remove_all(folder, gone);
  return summary;
}

[[noreturn]] void end_like(int status) {
  if (WIFEXITED(status)) std::exit(WEXITSTATUS(status));
  const int fatal = WTERMSIG(status);
  const rlimit no_core{};  // ours would replace the command's
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(fatal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, fatal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(fatal);
  std::exit(128 + fatal);  // the first process of a container cannot kill itself
}

}  // namespace

void become(char* const* command) {
  execvp(command[0], command);
  const int cause = errno;
  std::fprintf(stderr, "ferryblas: cannot run %s: %s\n", command[0], std::strerror(cause));
  std::exit(cause == ENOENT ? command_not_found : command_cannot_run);
}

void watch_for_calls(char* const* command) {
  std::error_code no_folder;
  std::string path = std::filesystem::temp_directory_path(no_folder) / "ferryblas-witness-XXXXXX";
  // Without the folder, each process reports for itself.
  if (no_folder || mkdtemp(path.data()) == nullptr) become(command);
  const auto start = std::chrono::steady_clock::now();

  const sigset_t signals = relayed_signals();
  sigset_t inherited_mask;
  sigprocmask(SIG_BLOCK, &signals, &inherited_mask);
  const auto inherited_handler = std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = checked(fork(), "fork");
  if (child == 0) {
    set_variable(witness_variable, std::filesystem::absolute(path));
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // the one signal that cannot be relayed
    std::signal(SIGCHLD, inherited_handler);
    sigprocmask(SIG_SETMASK, &inherited_mask, nullptr);
    become(command);
  }

  const int status = relay_until_exit(child, signals);
  const std::chrono::nanoseconds wall = std::chrono::steady_clock::now() - start;
  const std::optional<Summary> summary = collect(path);
  const bool started = !WIFEXITED(status) || (WEXITSTATUS(status) != command_not_found &&
                                              WEXITSTATUS(status) != command_cannot_run);
  if (summary) {
    std::fputs(summary->text(wall.count()).c_str(), stderr);
    tell_launcher();  // an outer one
  } else if (started) {
    std::fprintf(stderr,
                 "ferryblas: %s made no BLAS call that ferryblas could see. A BLAS that is linked "
                 "statically, or under names of its own, is out of reach.\n",
                 command[0]);
  }
  end_like(status);
}

}  // namespace ferryblas::cli
