// What surrounds every use of the device.
#pragma once

#include <cfenv>

namespace ferryblas::stream {

// Our arithmetic, and the driver's, neither sees the caller's rounding mode nor raises its flags.
class CallScope {
 public:
  CallScope() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~CallScope() { std::fesetenv(&callers_); }
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;

 private:
  std::fenv_t callers_{};
};

}  // namespace ferryblas::stream
