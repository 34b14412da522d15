// Handing an input back, because the routine that was called answers it better than the device.
#pragma once

#include <utility>

#include "device/driver_use.h"

namespace ferryblas::device {

// While one lives, a host is ready to take this thread's call.
class HostStandsBy {
 public:
  explicit HostStandsBy(bool is_so) : before_(std::exchange(is_ready_, is_so)) {}
  ~HostStandsBy() { is_ready_ = before_; }
  HostStandsBy(const HostStandsBy&) = delete;
  HostStandsBy& operator=(const HostStandsBy&) = delete;

  static bool is_ready() { return is_ready_; }

 private:
  static inline constinit thread_local bool is_ready_ = false;
  bool before_;
};

// Leaves the call to the host, in any mode, with `reason` for the log. The caller's arrays must be
// as they came. With no host this returns, and the device does its best.
inline void decline(const char* reason) {
  if (HostStandsBy::is_ready()) throw Unavailable("the device declines this input", reason);
}

}  // namespace ferryblas::device
