// Keeps what an OpenCL driver does while it starts or compiles from changing the process.
#pragma once

#include <array>
#include <csignal>

#include "core/thread.h"

namespace ferryblas::device {

// PoCL and LLVM install signal handlers of their own. This puts the program's back.
class DriverScope {
 public:
  DriverScope() {
    for (int signal = 1; signal < standard_signals; ++signal) {
      sigaction(signal, nullptr, &handlers_[signal]);
    }
  }
  ~DriverScope() {
    for (int signal = 1; signal < standard_signals; ++signal) {
      struct sigaction now {};
      sigaction(signal, nullptr, &now);
      if (now.sa_handler != handlers_[signal].sa_handler) {
        sigaction(signal, &handlers_[signal], nullptr);
      }
    }
  }
  DriverScope(const DriverScope&) = delete;
  DriverScope& operator=(const DriverScope&) = delete;

 private:
  static constexpr int standard_signals = 32;
  SignalsBlocked blocked_;
  std::array<struct sigaction, standard_signals> handlers_{};
};

}  // namespace ferryblas::device
