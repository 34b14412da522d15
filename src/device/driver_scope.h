// Keeps what an OpenCL driver does while it starts or compiles from changing the process.
#pragma once

#include <array>
#include <csignal>
#include <optional>
#include <set>
#include <string>

#include "core/thread.h"
#include "device/driver_use.h"

namespace ferryblas::device {

// PoCL and LLVM install signal handlers, a signal stack and exit handlers, and set a variable.
// This undoes what is theirs, and keeps what the program's other threads change meanwhile.
class DriverScope {
 public:
  // Throws Unavailable at a moment when the driver would crash or hang.
  DriverScope();
  ~DriverScope();
  DriverScope(const DriverScope&) = delete;
  DriverScope& operator=(const DriverScope&) = delete;

 private:
  static constexpr int standard_signals = 32;

  void restore_handlers() const;

  DriverUse use_;
  SignalsBlocked blocked_;
  std::set<std::string> libraries_;
  std::array<struct sigaction, standard_signals> handlers_{};
  stack_t signal_stack_{};
  std::optional<std::string> variable_;
};

}  // namespace ferryblas::device
