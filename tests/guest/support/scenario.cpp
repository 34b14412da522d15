// test_guest [PREFIX...] runs the scenarios whose names start with a prefix, or all of them.
#include "support/scenario.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <map>
#include <thread>
#include <vector>

namespace guest {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// Scenarios capture stderr, and go on after static objects are destroyed.
const int report = dup(STDERR_FILENO);
std::string& context = *new std::string;

auto& scenarios() {
  static std::map<std::string_view, void (*)()> all;
  return all;
}

bool has_succeeded(int status) {
  if (WIFSIGNALED(status))
    dprintf(report, "a process ended with: %s\n", strsignal(WTERMSIG(status)));
  return status == 0;
}

bool run(std::string_view name, void (*scenario)()) {
  const auto start = Clock::now();
  int status = 0;
  waitpid(start_child(scenario), &status, 0);
  const bool passed = has_succeeded(status);
  dprintf(STDOUT_FILENO, "%s %s, %.1f s\n", passed ? "passed" : "FAILED", name.data(),
          std::chrono::duration<double>(Clock::now() - start).count());
  return passed;
}

}  // namespace

bool add(const char* name, void (*scenario)()) {
  return scenarios().emplace(name, scenario).second;
}

void fail(std::string_view what, Where where) {
  dprintf(report, "%s:%u: expected %s\n  %s\n", where.file_name(), where.line(),
          std::string(what).c_str(), context.c_str());
  _exit(1);
}

void set_context(std::string text) { context = std::move(text); }

pid_t start_child(const Body& body) {
  const pid_t child = fork();
  EXPECT(child >= 0);
  if (child > 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // one that hangs does not outlive the test
  body();
  std::exit(0);
}

void join(pid_t child) {
  int status = 0;
  wait_until([&] { return waitpid(child, &status, WNOHANG) == child; });
  EXPECT(has_succeeded(status));
}

void wait_until(const std::function<bool()>& condition, Where where) {
  for (const auto end = Clock::now() + 3min; !condition(); std::this_thread::sleep_for(2ms)) {
    if (Clock::now() > end) fail("the wait to end", where);
  }
}

std::string output_of(int descriptor, const Body& body) {
  const int file = memfd_create("output", MFD_CLOEXEC);
  const int former = dup(descriptor);
  dup2(file, descriptor);
  body();
  std::fflush(nullptr);
  dup2(former, descriptor);
  std::string text(lseek(file, 0, SEEK_END), '\0');
  EXPECT(pread(file, text.data(), text.size(), 0) == std::ssize(text));
  close(former);
  close(file);
  return text;
}

Scratch::Scratch() : path_(std::filesystem::temp_directory_path() / "ferryblas-test-XXXXXX") {
  EXPECT(mkdtemp(path_.data()) != nullptr);
}

Scratch::~Scratch() { std::filesystem::remove_all(path_); }

}  // namespace guest

int main(int argc, char** argv) {
  setenv("FERRYBLAS_MODE", "device", 1);
  setenv("OPENBLAS_NUM_THREADS", "1", 1);  // with more, OpenBLAS itself may hang after a fork
  std::vector<std::string_view> prefixes(argv + 1, argv + argc);
  if (prefixes.empty()) prefixes.emplace_back();
  bool passed = true;
  for (const std::string_view prefix : prefixes) {
    bool is_known = false;
    for (const auto& [name, scenario] : guest::scenarios()) {
      if (!name.starts_with(prefix)) continue;
      is_known = true;
      passed &= guest::run(name, scenario);
    }
    if (!is_known) guest::fail("a scenario that starts with " + std::string(prefix));
  }
  return passed ? 0 : 1;
}
