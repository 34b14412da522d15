// Guards that keep our bookkeeping from showing in the calling thread's state.
#pragma once

#include <cerrno>
#include <cfenv>

namespace ferryblas {

class KeepErrno {
 public:
  KeepErrno() = default;
  KeepErrno(const KeepErrno&) = delete;
  KeepErrno& operator=(const KeepErrno&) = delete;
  ~KeepErrno() { errno = saved_; }

 private:
  int saved_ = errno;
};

// Traps are off while it lives, and flags raised meanwhile are forgotten. The compiler does not
// order arithmetic against it, so the arithmetic belongs in a function that is not inlined.
class KeepFloatingPoint {
 public:
  KeepFloatingPoint() { std::feholdexcept(&saved_); }
  KeepFloatingPoint(const KeepFloatingPoint&) = delete;
  KeepFloatingPoint& operator=(const KeepFloatingPoint&) = delete;
  ~KeepFloatingPoint() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

// The same for arithmetic in float and double alone. Saving the x87's state too would take as long
// as all the rest of routing a call.
#if defined(__x86_64__)
class KeepFloatAndDouble {
 public:
  KeepFloatAndDouble() { __builtin_ia32_ldmxcsr(saved_ | traps_off); }
  KeepFloatAndDouble(const KeepFloatAndDouble&) = delete;
  KeepFloatAndDouble& operator=(const KeepFloatAndDouble&) = delete;
  ~KeepFloatAndDouble() { __builtin_ia32_ldmxcsr(saved_); }

 private:
  static constexpr unsigned traps_off = 0x1f80;
  unsigned saved_ = __builtin_ia32_stmxcsr();
};
#else
using KeepFloatAndDouble = KeepFloatingPoint;
#endif

}  // namespace ferryblas
