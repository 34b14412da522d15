#include "device/driver_scope.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include "core/fork.h"

namespace ferryblas::device {
namespace {

constexpr const char* pocl_variable = "HWLOC_PLUGINS_PATH";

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

// A library's constructors and destructors run under the loader's lock, and PoCL's threads need
// that lock to load a kernel.
bool is_called_by_the_loader() {
  const ForkDeferred deferred;  // the first backtrace loads the unwinder
  std::array<void*, 256> frames{};
  return std::any_of(frames.begin(), frames.begin() + backtrace(frames.data(), frames.size()),
                     [](void* frame) {
                       Dl_info place{};
                       if (dladdr(frame, &place) == 0 || place.dli_sname == nullptr) return false;
                       const std::string_view name = place.dli_sname;
                       return name == "dlopen" || name == "dlmopen" || name == "dlclose";
                     });
}

}  // namespace

DriverScope::DriverScope() {
  if (has_driver_ended()) throw Unavailable("the OpenCL compiler is gone: the process is exiting");
  if (is_called_by_the_loader()) {
    throw Unavailable("the OpenCL driver cannot start or compile during dlopen or dlclose");
  }
  libraries_ = loaded_libraries();
  for (int signal = 1; signal < standard_signals; ++signal) {
    sigaction(signal, nullptr, &handlers_[signal]);
  }
  sigaltstack(nullptr, &signal_stack_);
  if (const char* value = std::getenv(pocl_variable)) variable_ = value;
  precede_driver_at_exit();
}

DriverScope::~DriverScope() {
  precede_driver_at_exit();
  restore_handlers();
  sigaltstack(&signal_stack_, nullptr);
  const char* value = std::getenv(pocl_variable);
  if (value != nullptr && value != variable_) {
    variable_ ? setenv(pocl_variable, variable_->c_str(), 1) : unsetenv(pocl_variable);
  }
}

// A handler is the driver's if it lies in a library that was loaded in some scope like this.
void DriverScope::restore_handlers() const {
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
        drivers.contains(place.dli_fname)) {
      sigaction(signal, &handlers_[signal], nullptr);
    }
  }
}

}  // namespace ferryblas::device
