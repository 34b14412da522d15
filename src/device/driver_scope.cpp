#include "device/driver_scope.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>
#include <set>

#include "device/driver_use.h"
#include "device/headroom.h"
#include "process/fork.h"
#include "process/thread.h"

namespace ferryblas::device {
namespace {

// PoCL sets the first. The ICD loader of the CUDA toolkit cuts the second off at its first colon.
constexpr std::array variables_at_risk{"HWLOC_PLUGINS_PATH", "OCL_ICD_FILENAMES"};

std::optional<std::string> value_of(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::set<std::string> loaded_libraries() {
  const ForkDeferred deferred;
  std::set<std::string> paths;
  const auto add = [](dl_phdr_info* library, std::size_t, void* to) {
    static_cast<std::set<std::string>*>(to)->insert(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(add, &paths);
  return paths;
}

// A library's constructors and destructors run under the loader's lock, which the driver's threads
// need too. No call tells who holds it, and a backtrace ends at a frame without unwind tables. But
// glibc's loader keeps its locks in one record, as recursive mutexes that name their owner.
bool holds_loader_lock() {
  const ForkDeferred deferred;
  const auto* record = static_cast<const char*>(dlsym(RTLD_DEFAULT, "_rtld_global"));
  Dl_info place{};
  void* symbol = nullptr;
  if (dladdr1(record, &place, &symbol, RTLD_DL_SYMENT) == 0 || symbol == nullptr) return false;
  const std::size_t size = static_cast<const ElfW(Sym)*>(symbol)->st_size;
  const auto self = static_cast<pid_t>(syscall(SYS_gettid));
  for (std::size_t at = 0; at + sizeof(pthread_mutex_t) <= size; at += alignof(pthread_mutex_t)) {
    const auto& mutex = reinterpret_cast<const pthread_mutex_t*>(record + at)->__data;
    if (mutex.__owner == self && mutex.__kind == PTHREAD_MUTEX_RECURSIVE && mutex.__count > 0) {
      return true;
    }
  }
  return false;
}

// PoCL and LLVM install signal handlers and exit handlers, and variables change. This undoes what
// is theirs, and keeps what the program's other threads change meanwhile.
class ProcessKept {
 public:
  ProcessKept();
  ~ProcessKept();
  ProcessKept(const ProcessKept&) = delete;
  ProcessKept& operator=(const ProcessKept&) = delete;

 private:
  static constexpr int standard_signals = 32;

  void restore_handlers() const;

  std::set<std::string> libraries_ = loaded_libraries();
  std::array<struct sigaction, standard_signals> handlers_{};
  std::array<std::optional<std::string>, variables_at_risk.size()> values_;
};

ProcessKept::ProcessKept() {
  for (int signal = 1; signal < standard_signals; ++signal) {
    sigaction(signal, nullptr, &handlers_[signal]);
  }
  std::ranges::transform(variables_at_risk, values_.begin(), value_of);
  precede_driver_at_exit();
}

ProcessKept::~ProcessKept() {
  precede_driver_at_exit();
  restore_handlers();
  for (auto former = values_.begin(); const char* variable : variables_at_risk) {
    if (const auto value = value_of(variable); value && value != *former) {
      *former ? setenv(variable, (*former)->c_str(), 1) : unsetenv(variable);
    }
    ++former;
  }
}

// The program goes on meanwhile, and may load libraries of its own.
bool is_named_like_a_driver(std::string_view path) {
  const std::string_view file = path.substr(path.rfind('/') + 1);
  return std::ranges::any_of(
      std::array{"LLVM", "clang", "OpenCL", "opencl", "ocl", "igc", "igd", "amd", "nvidia"},
      [&](const char* word) { return file.find(word) != file.npos; });
}

// A handler is the driver's if it lies in such a library, which was loaded in some scope like this.
void ProcessKept::restore_handlers() const {
  static constinit std::mutex mutex;
  static auto& drivers = *new std::set<std::string>;
  const std::set<std::string> loaded = loaded_libraries();
  const std::lock_guard lock(mutex);
  std::ranges::set_difference(loaded, libraries_, std::inserter(drivers, drivers.end()));
  for (int signal = 1; signal < standard_signals; ++signal) {
    struct sigaction now {};
    sigaction(signal, nullptr, &now);
    Dl_info place{};
    if (now.sa_handler != handlers_[signal].sa_handler &&
        dladdr(reinterpret_cast<void*>(now.sa_handler), &place) != 0 &&
        drivers.contains(place.dli_fname) && is_named_like_a_driver(place.dli_fname)) {
      sigaction(signal, &handlers_[signal], nullptr);
    }
  }
}

}  // namespace

void require_safe_moment() {
  if (has_driver_ended()) throw Unavailable("the OpenCL compiler is gone: the process is exiting");
  if (holds_loader_lock()) {
    throw Unavailable("the OpenCL driver cannot start or compile during dlopen or dlclose");
  }
}

void run_in_driver_scope(const std::function<void()>& work) {
  const DriverUse use;
  require_safe_moment();
  const SignalsBlocked while_handlers_are_the_drivers;
  const ProcessKept kept;
  const LargeStacks stacks;
  std::exception_ptr failure;
  try {
    start_thread("ferryblas build", [&] {
      // LLVM may give the thread a signal stack from the heap, which a sanitizer would unmap.
      stack_t signal_stack{};
      sigaltstack(nullptr, &signal_stack);
      try {
        const ForkDeferred since_the_driver_may_load_libraries;
        work();
      } catch (...) {
        failure = std::current_exception();
      }
      sigaltstack(&signal_stack, nullptr);
    }).join();
  } catch (const std::system_error&) {
    throw Unavailable("the process may start no thread for the OpenCL driver");
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace ferryblas::device
