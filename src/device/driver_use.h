// Keeps threads out of the OpenCL driver while the process exits.
//
// The driver's exit handlers destroy what its calls need. Ours is registered after them, and so
// runs first: it waits for the calls under way, and later ones are turned away.
#pragma once

#include <cfenv>

#include "ferryblas_error.h"
#include "process/untouched.h"

namespace ferryblas::device {

// The device is sound, but this call must not use it.
class Unavailable : public Error {
 public:
  explicit Unavailable(const std::string& message, const char* reason = "device unavailable")
      : Error(message), reason_(reason) {}

  // For the log.
  const char* reason() const { return reason_; }

 private:
  const char* reason_;
};

// Surrounds every use of the driver, and may be nested. Meanwhile our arithmetic, and the driver's,
// neither sees the caller's rounding mode nor raises its flags, and the thread cannot be cancelled.
class DriverUse {
 public:
  // Throws Unavailable once the driver has ended, unless there is no other way to do the call.
  explicit DriverUse(bool is_last_resort = false);
  ~DriverUse();
  DriverUse(const DriverUse&) = delete;
  DriverUse& operator=(const DriverUse&) = delete;

 private:
  CancelGuard cancel_guard_;
  std::fenv_t callers_{};  // the caller's floating-point state, kept by the outermost
};

// Marks this thread as one that no call waits for, so that an exit waits only for its current step.
class InBackground {
 public:
  InBackground();
  ~InBackground();
  InBackground(const InBackground&) = delete;
  InBackground& operator=(const InBackground&) = delete;

  static bool is_this_thread();
};

// Call after anything that may have made the driver register exit handlers.
void precede_driver_at_exit();

// If this is the main thread, its exit waits for calls before any handler runs: even one that the
// driver, on another thread, has only just registered.
void precede_all_at_exit();

// Whether the driver's exit handlers may have run. For a thread in the background, it is true as
// soon as the exit has begun.
bool has_driver_ended();

// Whether this thread has called exit, and is running its handlers.
bool is_thread_exiting();

}  // namespace ferryblas::device
