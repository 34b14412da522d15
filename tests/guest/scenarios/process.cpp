#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <cfenv>
#include <clocale>
#include <csignal>
#include <sstream>
#include <thread>
#include <utility>

#include "cblas.h"
#include "support/problem.h"
#include "support/scenario.h"
#include "support/shim.h"

namespace guest {
namespace {

void own_handler(int) {}

// All that a call must leave alone, as text.
std::string process_state() {
  std::string state;
  const auto add = [&](const std::string& name, auto value) {
    state += name + ' ' + std::to_string(value) + '\n';
  };
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  for (int signal = 1; signal < NSIG; ++signal) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    const auto handler = reinterpret_cast<std::uintptr_t>(action.sa_handler);
    if (handler != 0) add("handler of " + std::to_string(signal), handler);
    if (sigismember(&blocked, signal) == 1) add("blocked", signal);
  }
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  add("signal stack", stack.ss_size);
  add("memory error policy", prctl(PR_MCE_KILL_GET, 0L, 0L, 0L, 0L));
  add("rounding", std::fegetround());
  add("flags", std::fetestexcept(FE_ALL_EXCEPT));
  add("traps", fegetexcept());
  state += std::string("locale ") + std::setlocale(LC_ALL, nullptr) + '\n';
  for (char** entry = environ; *entry != nullptr; ++entry) (state += *entry) += '\n';
  return state;
}

std::string lines_not_in(const std::string& other, const std::string& text) {
  std::istringstream lines(text);
  std::string missing;
  for (std::string line; std::getline(lines, line);) {
    if (!contains(other, line + '\n')) missing += line + '\n';
  }
  return missing;
}

void expect_no_trace_of(const Body& body, int rounding = FE_UPWARD) {
  std::signal(SIGINT, own_handler);
  std::signal(SIGSEGV, own_handler);
  std::signal(SIGHUP, SIG_IGN);
  std::fesetround(rounding);
  std::feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  const std::string before = process_state();
  EXPECT(output_of(STDOUT_FILENO, body).empty());
  const std::string after = process_state();
  set_context("gone:\n" + lines_not_in(after, before) + "new:\n" + lines_not_in(before, after));
  EXPECT(after == before);
}

// The driver compiles while it builds the first time, and while it launches the second.
SCENARIO(process_is_left_as_it_was_by_the_compiler) {
  const Scratch ours;
  setenv("XDG_CACHE_HOME", ours.path().c_str(), 1);
  const Problem problem = dot(1000);
  for (const char* round : {"all caches cold", "the driver's cache cold"}) {
    const Scratch drivers;
    setenv("POCL_CACHE_DIR", drivers.path().c_str(), 1);
    setenv("CUDA_CACHE_PATH", drivers.path().c_str(), 1);
    set_context(round);
    in_child([&] {
      set("host_blas", "none");  // or it would take the call, for its rounding mode
      expect_no_trace_of([&] { EXPECT(is_solved_by_kernels(problem)); });
    });
  }
}

SCENARIO(process_is_left_as_it_was_in_every_mode) {
  const std::vector<Problem> problems = assortment(300);
  for (const char* mode : {"device", "auto", "host"}) {
    in_child([&] {
      set("mode", mode);
      set("log", "calls");
      output_of(STDERR_FILENO, [&] {
        const auto solve_all = [&] {
          for (const Problem& problem : problems) {
            Numbers output = problem.start;
            errno = EDOM;
            problem.call(output.data());
            EXPECT(errno == EDOM && output == problem.answer);
          }
        };
        for (const int rounding : {FE_TONEAREST, FE_UPWARD})
          expect_no_trace_of(solve_all, rounding);
      });
    });
  }
}

void expect_changes_kept(std::string_view at_call) {
  const shim::Intercept hook([&, is_done = false](std::string_view call) mutable {
    if (call != at_call || std::exchange(is_done, true)) return 0;
    std::thread([] {
      std::signal(SIGTERM, own_handler);
      std::signal(SIGUSR2, SIG_IGN);
      setenv("SET_MEANWHILE", "1", 1);
    }).join();
    return 0;
  });
  EXPECT(is_solved_by_kernels(dot(1000)));
  EXPECT(std::signal(SIGTERM, SIG_DFL) == own_handler);
  EXPECT(std::signal(SIGUSR2, SIG_DFL) == SIG_IGN);
  EXPECT(std::getenv("SET_MEANWHILE") != nullptr);
}

// PoCL has LLVM install its handlers between these two calls.
SCENARIO(process_keeps_what_it_changes_while_the_driver_starts) {
  for (const char* call : {"clGetPlatformIDs", "clGetDeviceInfo"}) {
    set_context(call);
    in_child([&] { expect_changes_kept(call); });
  }
}

// If a thread of ours or of the driver took the signal, it would end the process.
SCENARIO(process_may_wait_for_a_signal_itself) {
  set("threads", "4");
  EXPECT(is_solved_by_kernels(gemm(300, 300, 100)));
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &wanted, nullptr);
  kill(getpid(), SIGTERM);
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  EXPECT(sigwaitinfo(&wanted, nullptr) == SIGTERM);
}

// With a host, such a call stays there.
SCENARIO(process_rounding_mode_does_not_reach_the_device) {
  set("host_blas", "none");
  std::fesetround(FE_UPWARD);
  const int n = 300;
  const Numbers tiny(std::size_t{n} * n, 0x1p-60);
  Numbers c(tiny.size(), 1);
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, tiny.data(), n, tiny.data(), n,
              1, c.data(), n);
  EXPECT(ferryblas_kernel_launches() > 0 && c == Numbers(c.size(), 1));
}

}  // namespace
}  // namespace guest
