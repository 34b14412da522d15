#include "device/signal_handlers.h"

#include <dlfcn.h>

#include <algorithm>
#include <mutex>
#include <optional>

#include "process/image.h"

namespace ferryblas::device {
namespace {

constexpr int standard_signals = std::tuple_size_v<Handlers>;

Handlers handlers_now() {
  Handlers handlers{};
  for (int signal = 1; signal < standard_signals; ++signal) {
    sigaction(signal, nullptr, &handlers[signal]);
  }
  return handlers;
}

std::set<std::string> loaded_libraries() {
  std::set<std::string> paths;
  Image::for_each([&](const Image& image) { paths.insert(image.path()); });
  return paths;
}

std::string library_of(const struct sigaction& action) {
  const auto image = Image::holding(reinterpret_cast<const void*>(action.sa_handler));
  return image ? image->path() : "";
}

// The program goes on meanwhile, and may load libraries of its own.
bool is_named_like_a_driver(std::string_view path) {
  const std::string_view file = file_name(path);
  return std::ranges::any_of(
      std::array{"LLVM", "clang", "OpenCL", "opencl", "ocl", "igc", "igd", "amd", "nvidia"},
      [&](const char* word) { return file.find(word) != file.npos; });
}

// The handlers that LLVM replaced, if this library has LLVM. Only LLVM knows of one that the
// program installed a moment before it. It tells by putting them back, and is then made to install
// its own again, or it would do so at every later build. The caller must set all handlers
// afterwards.
std::optional<Handlers> handlers_replaced_by_llvm(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return std::nullopt;
  void* unregister = dlsym(library, "_ZN4llvm3sys18unregisterHandlersEv");
  void* set_interrupt_function = dlsym(library, "_ZN4llvm3sys20SetInterruptFunctionEPFvvE");
  if (unregister == nullptr || set_interrupt_function == nullptr) return std::nullopt;
  reinterpret_cast<void (*)()>(unregister)();
  const Handlers replaced = handlers_now();
  reinterpret_cast<void (*)(void (*)())>(set_interrupt_function)(nullptr);
  return replaced;
}

// Never destroyed, since a driver may be loading while the process exits.
std::set<std::string>& libraries_loaded_in_scopes() {
  static auto& libraries = *new std::set<std::string>;
  return libraries;
}

}  // namespace

HandlersKept::HandlersKept() : libraries_(loaded_libraries()), handlers_(handlers_now()) {}

// A handler is a driver's if it lies in a library that is named like one, and that was loaded
// during some scope like this.
HandlersKept::~HandlersKept() {
  static constinit std::mutex mutex;
  std::set<std::string>& drivers = libraries_loaded_in_scopes();
  const std::set<std::string> loaded = loaded_libraries();
  const std::lock_guard lock(mutex);
  std::ranges::set_difference(loaded, libraries_, std::inserter(drivers, drivers.end()));
  const auto is_drivers = [&](const struct sigaction& action) {
    const std::string library = library_of(action);
    return drivers.contains(library) && is_named_like_a_driver(library);
  };

  const Handlers found = handlers_now();
  Handlers wanted = found;
  std::set<int> taken;
  std::set<std::string> takers;
  for (int signal = 1; signal < standard_signals; ++signal) {
    if (found[signal].sa_handler == handlers_[signal].sa_handler || !is_drivers(found[signal]))
      continue;
    wanted[signal] = handlers_[signal];
    taken.insert(signal);
    takers.insert(library_of(found[signal]));
  }
  for (const std::string& library : takers) {
    const Handlers before = handlers_now();
    const std::optional<Handlers> replaced = handlers_replaced_by_llvm(library);
    if (!replaced) continue;
    const Handlers after = handlers_now();
    for (int signal = 1; signal < standard_signals; ++signal) {
      if (taken.contains(signal)) {
        if (!is_drivers((*replaced)[signal])) wanted[signal] = (*replaced)[signal];
      } else if (after[signal].sa_handler != before[signal].sa_handler) {
        sigaction(signal, &before[signal], nullptr);  // the program's, which came after LLVM's
      }
    }
    break;
  }
  for (const int signal : taken) sigaction(signal, &wanted[signal], nullptr);
}

}  // namespace ferryblas::device
