#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <optional>

#include "support/problem.h"
#include "support/scenario.h"
#include "support/shim.h"

namespace guest {
namespace {

// Fails the nth OpenCL call that `is_wanted`.
class Fault {
 public:
  Fault(int nth, std::function<bool(std::string_view)> is_wanted)
      : hook_([this, nth, is_wanted = std::move(is_wanted)](std::string_view call) mutable {
          if (!is_wanted(call) || nth-- != 0) return 0;
          call_ = call;
          return shim::out_of_resources;
        }) {}

  // Empty until it has struck.
  const std::string& call() const { return call_; }

 private:
  std::string call_;
  shim::Intercept hook_;
};

std::optional<ferryblas::Error> error_of(const Problem& problem, Numbers& output) {
  output = problem.start;
  try {
    problem.call(output.data());
  } catch (const ferryblas::Error& error) {
    return error;
  }
  return std::nullopt;
}

void expect_to_name(const ferryblas::Error& error, const Problem& problem,
                    const std::string& call) {
  set_context(error.what());
  EXPECT(error.status() == shim::out_of_resources);
  EXPECT(contains(error.what(), "cblas_" + problem.routine + ": " + call +
                                    " failed with CL_OUT_OF_RESOURCES at src/"));
}

// Fails each OpenCL call of a problem in turn, first to be thrown and then to be made good. The
// problems differ in their numbers, so that what one leaves on the device cannot help the next.
void fail_each_call(const Problem& problem, const Problem& next, bool writes_in_parts) {
  set("device_memory", "1M");
  EXPECT(is_solved_by_kernels(next));
  std::map<std::string, int> calls;
  {
    const shim::Intercept count(
        [&](std::string_view call) { return ++calls[std::string(call)], 0; });
    EXPECT(is_solved_by_kernels(problem));
  }
  EXPECT(calls["clEnqueueReadBuffer"] > 1);
  EXPECT(is_solved_by_kernels(next));
  const auto objects = shim::live_objects();

  int faults = 0;
  int partly_written = 0;
  for (const auto& [call, count] : calls) {
    // An allocation ends with a wait. One that fails only makes the tiles shrink.
    const auto is_it = [&wanted = call, is_allocating = false](std::string_view made) mutable {
      is_allocating |= made == "clCreateBuffer";
      if (!is_allocating) return made == wanted;
      is_allocating = made != "clWaitForEvents";
      return false;
    };
    // How often it waits and flushes varies, so a fault may never strike.
    for (int nth = 0; nth < count; ++nth) {
      for (const bool throws : {true, false}) {
        set("on_error", throws ? "throw" : "host");
        set_context(call + " number " + std::to_string(nth) +
                    (throws ? ", thrown" : ", made good"));
        Numbers output;
        std::optional<Fault> fault(std::in_place, nth, is_it);
        const auto error = error_of(problem, output);
        const bool has_struck = !fault->call().empty();
        fault.reset();
        const Numbers at_return = output;

        EXPECT(error.has_value() == (throws && has_struck));
        EXPECT(error || output == problem.answer);
        EXPECT(is_solved_by_kernels(next));
        EXPECT(output == at_return);
        if (error) expect_to_name(*error, problem, call);
        faults += has_struck ? 1 : 0;
        partly_written += output != problem.start && output != problem.answer ? 1 : 0;
      }
    }
  }
  EXPECT((partly_written > 0) == writes_in_parts);
  EXPECT(shim::live_objects() == objects);
  dprintf(STDOUT_FILENO, "%s: %d faults, %d of them thrown with a part of the answer written\n",
          problem.routine.c_str(), faults, partly_written);
}

void expect_one_warning(const Body& body) {
  const std::string text = output_of(STDERR_FILENO, body);
  set_context(text);
  EXPECT(text.starts_with("ferryblas: warning: ") && std::ranges::count(text, '\n') == 1);
}

SCENARIO(faults_in_gemm) {
  expect_one_warning([] { fail_each_call(gemm(380, 260, 24, 1), gemm(380, 260, 24, 2), true); });
}

SCENARIO(faults_in_a_batch) {
  expect_one_warning([] { fail_each_call(gemm_batch(30, 14, 1), gemm_batch(30, 14, 2), true); });
}

SCENARIO(faults_in_trmm) {
  expect_one_warning([] { fail_each_call(trmm(260, 40, 1), trmm(260, 40, 2), true); });
}

SCENARIO(faults_in_trsm) {
  expect_one_warning([] { fail_each_call(trsm(300, 20, 1), trsm(300, 20, 2), true); });
}

SCENARIO(faults_in_gemv) {
  expect_one_warning([] { fail_each_call(gemv(20'000, 5, 1), gemv(20'000, 5, 2), true); });
}

SCENARIO(faults_in_tbsv) {
  expect_one_warning([] { fail_each_call(tbsv(20'000, 1), tbsv(20'000, 2), true); });
}

SCENARIO(faults_in_axpy) {
  expect_one_warning([] { fail_each_call(axpy(60'000, 1), axpy(60'000, 2), true); });
}

SCENARIO(faults_in_dot) {
  expect_one_warning([] { fail_each_call(dot(60'000, 1), dot(60'000, 2), false); });
}

// Each fault has a process of its own. Those of the cache only cost time, those of an allocation
// only make it smaller, and a platform that fails beside another costs only a warning.
void fail_each_call_of_the_opening(bool throws) {
  set("on_error", throws ? "throw" : "host");
  const Problem problem = dot(60'000);
  in_child([&] { EXPECT(is_solved_by_kernels(problem)); });
  auto& has_struck = *static_cast<bool*>(
      mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  int nth = 0;
  do {
    in_child([&] {
      int queries = 0;
      std::optional<Fault> fault(std::in_place, nth, [&](std::string_view call) {
        if (call == "clGetDeviceInfo") return queries++ % 8 == 0;  // these are many, and alike
        return call.starts_with("clCreate") || call.ends_with("IDs") || call == "clBuildProgram" ||
               call == "clGetPlatformInfo" || call == "clEnqueueMapBuffer";
      });
      Numbers output;
      std::optional<ferryblas::Error> error;
      const std::string warning =
          output_of(STDERR_FILENO, [&] { error = error_of(problem, output); });
      const std::string call = fault->call();
      fault.reset();
      set_context(call + ", call number " + std::to_string(nth));
      has_struck = !call.empty();
      EXPECT(error ? throws : output == problem.answer);
      EXPECT(error || !has_struck || call == "clCreateProgramWithBinary" ||
             call == "clBuildProgram" || call == "clCreateBuffer" || call == "clEnqueueMapBuffer" ||
             contains(warning, call));
      EXPECT(is_solved_by_kernels(problem));
      if (error) expect_to_name(*error, problem, call);
    });
    ++nth;
  } while (has_struck);
  EXPECT(nth > 15);
}

SCENARIO(faults_while_opening_are_thrown) { fail_each_call_of_the_opening(true); }
SCENARIO(faults_while_opening_are_made_good) { fail_each_call_of_the_opening(false); }

SCENARIO(faults_of_the_compiler_come_with_its_log) {
  const Scratch cache;
  setenv("XDG_CACHE_HOME", cache.path().c_str(), 1);
  const Problem problem = dot(1000);
  {
    const Fault fault(0, [](std::string_view call) { return call == "the compiler"; });
    Numbers output;
    std::optional<ferryblas::Error> error;
    output_of(STDERR_FILENO, [&] { error = error_of(problem, output); });
    EXPECT(error && contains(error->what(), "CL_BUILD_PROGRAM_FAILURE"));
    EXPECT(contains(error->what(), "error"));
  }
  EXPECT(is_solved_by_kernels(problem));
}

SCENARIO(faults_of_one_platform_do_not_hide_another) {
  shim::list_platforms_twice();
  const Fault fault(0, [](std::string_view call) { return call == "clGetDeviceIDs"; });
  expect_one_warning([] { EXPECT(is_solved_by_kernels(dot(1000))); });
}

// A poll that finds a command complete does not show its results to other queues, or to the host.
SCENARIO(faults_of_ordering_are_kept_out_by_a_wait_for_each_polled_command) {
  const Problem problem = gemm(380, 260, 24);
  EXPECT(is_solved_by_kernels(problem));
  if (contains(ferryblas_device_name(), "NVIDIA")) return;  // whose driver needs none
  int polls = 0;
  bool is_wait_due = false;
  const shim::Intercept hook([&](std::string_view call) {
    EXPECT(!is_wait_due || call == "clWaitForEvents");
    is_wait_due = call == "clGetEventInfo";
    polls += is_wait_due ? 1 : 0;
    return 0;
  });
  EXPECT(is_solved_by_kernels(problem) && polls > 3);
}

SCENARIO(faults_without_end_make_us_give_the_device_up) {
  const Problem problem = gemm(140, 140, 140);
  set("on_error", "host");
  for (const bool has_worked : {false, true}) {
    in_child([&] {
      if (has_worked) EXPECT(is_solved_by_kernels(problem));
      int attempts = 0;
      const shim::Intercept hook(
          [&](std::string_view) { return ++attempts, shim::out_of_resources; });
      expect_one_warning([&] {
        for (int call = 0; call < 10; ++call) EXPECT(is_solved_by_host(problem));
      });
      EXPECT(attempts == 3);
    });
  }
}

}  // namespace
}  // namespace guest
