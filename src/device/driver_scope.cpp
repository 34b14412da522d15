#include "device/driver_scope.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "device/driver_use.h"
#include "device/headroom.h"
#include "device/signal_handlers.h"
#include "process/fork.h"
#include "process/loader_lock.h"
#include "process/thread.h"

namespace ferryblas::device {
namespace {

// Another thread's dlopen usually ends soon, but its constructors may be waiting for this thread.
constexpr std::chrono::seconds patience_with_dlopen{3};

// Puts back the variables that drivers and ICD loaders change.
class VariablesKept {
 public:
  VariablesKept() { std::ranges::transform(names, values_.begin(), value_of); }
  VariablesKept(const VariablesKept&) = delete;
  VariablesKept& operator=(const VariablesKept&) = delete;

  ~VariablesKept() {
    for (auto former = values_.begin(); const char* name : names) {
      if (const auto value = value_of(name); value && value != *former) {
        *former ? setenv(name, (*former)->c_str(), 1) : unsetenv(name);
      }
      ++former;
    }
  }

 private:
  // PoCL sets the first. A loader behind a tracer may cut the others off at their first colon.
  static constexpr std::array names{"HWLOC_PLUGINS_PATH", "OCL_ICD_FILENAMES", "OPENCL_LAYERS"};

  static std::optional<std::string> value_of(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
  }

  std::array<std::optional<std::string>, names.size()> values_;
};

// On the thread that does the work. Returns what that throws.
std::exception_ptr run_guarded(const std::function<void()>& work) {
  // LLVM may give the thread a signal stack from the heap, which a sanitizer would unmap.
  stack_t signal_stack{};
  sigaltstack(nullptr, &signal_stack);
  std::exception_ptr failure;
  try {
    const ForkDeferred since_the_driver_may_load_libraries;
    const VariablesKept variables;
    const HandlersKept handlers;
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  sigaltstack(&signal_stack, nullptr);
  return failure;
}

}  // namespace

void require_safe_moment() {
  if (has_driver_ended()) throw Unavailable("the OpenCL compiler is gone: the process is exiting");
  if (holds_loader_lock() ||
      (!InBackground::is_this_thread() && !await_loader(patience_with_dlopen))) {
    throw Unavailable("the OpenCL driver cannot start or compile during dlopen or dlclose");
  }
}

void run_in_driver_scope(const std::function<void()>& work) {
  const DriverUse use;
  require_safe_moment();
  const SignalsBlocked while_handlers_are_the_drivers;
  const LargeStacks stacks;
  std::exception_ptr failure;
  precede_driver_at_exit();
  try {
    start_thread("ferryblas build", [&] { failure = run_guarded(work); }).join();
  } catch (const std::system_error&) {
    throw Unavailable("the process may start no thread for the OpenCL driver");
  }
  precede_driver_at_exit();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace ferryblas::device
