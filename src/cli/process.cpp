#include "cli/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <string>
#include <system_error>

#include "cli/environment.h"

namespace ferryblas::cli {
namespace {

// Names a file that each process appends to on its first call. It goes by name, because programs
// close the descriptors that they inherit.
constexpr const char* witness_variable = "FERRYBLAS_WITNESS_";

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

void tell_outer_launcher() {
  const int witness = open(variable(witness_variable).c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (witness < 0) return;
  dprintf(witness, ".");
  close(witness);
}

void watch_for_calls(char* const* command) {
  std::error_code no_folder;
  std::string path = std::filesystem::temp_directory_path(no_folder) / "ferryblas-witness-XXXXXX";
  const int witness = no_folder ? -1 : mkostemp(path.data(), O_CLOEXEC);
  if (witness < 0) become(command);  // the remark is not worth refusing the command for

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
  unlink(path.c_str());
  const bool started = !WIFEXITED(status) || (WEXITSTATUS(status) != command_not_found &&
                                              WEXITSTATUS(status) != command_cannot_run);
  if (lseek(witness, 0, SEEK_END) > 0) {
    tell_outer_launcher();
  } else if (started) {
    std::fprintf(stderr,
                 "ferryblas: %s made no BLAS call that ferryblas could see. A BLAS that is linked "
                 "statically, or under names of its own, is out of reach.\n",
                 command[0]);
  }
  end_like(status);
}

}  // namespace ferryblas::cli
