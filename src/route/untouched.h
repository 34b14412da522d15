// Guards that keep our bookkeeping from showing in the calling thread's state.
#pragma once

#include <cerrno>
#include <cfenv>

namespace ferryblas::route {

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

}  // namespace ferryblas::route
