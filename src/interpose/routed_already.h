// For a call whose way on the host is its caller's own loop around one of our routines.
#pragma once

#include <utility>

namespace ferryblas::interpose {

struct Binding;

// While one lives, this thread's calls through `binding` go to the host unweighed. They are a part
// of a call that has been routed and is counted already.
class RoutedAlready {
 public:
  explicit RoutedAlready(const Binding& binding) : before_(std::exchange(current_, &binding)) {}
  ~RoutedAlready() { current_ = before_; }
  RoutedAlready(const RoutedAlready&) = delete;
  RoutedAlready& operator=(const RoutedAlready&) = delete;

  static bool covers(const Binding& binding) { return current_ == &binding; }

 private:
  static inline constinit thread_local const Binding* current_ = nullptr;
  const Binding* before_;
};

}  // namespace ferryblas::interpose
