// Guards that keep our bookkeeping from showing in the calling thread's state.
#pragma once

#include <pthread.h>

#include <cerrno>
#include <cfenv>

namespace ferryblas {

class ErrnoGuard {
 public:
  ErrnoGuard() = default;
  ErrnoGuard(const ErrnoGuard&) = delete;
  ErrnoGuard& operator=(const ErrnoGuard&) = delete;
  ~ErrnoGuard() { errno = saved_; }

 private:
  int saved_ = errno;
};

// A pthread_cancel waits until after it, so that no call is left half done with its locks held.
class CancelGuard {
 public:
  CancelGuard() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved_); }
  CancelGuard(const CancelGuard&) = delete;
  CancelGuard& operator=(const CancelGuard&) = delete;
  ~CancelGuard() { pthread_setcancelstate(saved_, nullptr); }

 private:
  int saved_ = PTHREAD_CANCEL_ENABLE;
};

// Traps are off while it lives, and flags raised meanwhile are forgotten. The compiler does not
// order arithmetic against it, so the arithmetic belongs in a function that is not inlined.
class FloatingPointGuard {
 public:
  FloatingPointGuard() { std::feholdexcept(&saved_); }
  FloatingPointGuard(const FloatingPointGuard&) = delete;
  FloatingPointGuard& operator=(const FloatingPointGuard&) = delete;
  ~FloatingPointGuard() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

// The same for arithmetic in float and double alone. Saving the x87's state too would take as long
// as all the rest of routing a call.
#if defined(__x86_64__)
class FloatAndDoubleGuard {
 public:
  FloatAndDoubleGuard() { __builtin_ia32_ldmxcsr(saved_ | traps_off); }
  FloatAndDoubleGuard(const FloatAndDoubleGuard&) = delete;
  FloatAndDoubleGuard& operator=(const FloatAndDoubleGuard&) = delete;
  ~FloatAndDoubleGuard() { __builtin_ia32_ldmxcsr(saved_); }

 private:
  static constexpr unsigned traps_off = 0x1f80;
  unsigned saved_ = __builtin_ia32_stmxcsr();
};
#else
using FloatAndDoubleGuard = FloatingPointGuard;
#endif

// Programs that set the SSE register alone are not seen by fegetround.
inline bool rounds_to_nearest() {
#if defined(__x86_64__)
  if ((__builtin_ia32_stmxcsr() & 0x6000) != 0) return false;
#endif
  return std::fegetround() == FE_TONEAREST;
}

}  // namespace ferryblas
