// Routing a call whose way on the host is its caller's own loop around one of our routines.
#pragma once

#include <utility>

#include "route/call.h"
#include "route/call_cost.h"

namespace ferryblas::route {

// While one lives, this thread's calls through `binding` go to the host unweighed. They are a part
// of a call that has been routed and is counted already.
class RoutedAlready {
 public:
  explicit RoutedAlready(const interpose::Binding& binding)
      : before_(std::exchange(current_, &binding)) {}
  ~RoutedAlready() { current_ = before_; }
  RoutedAlready(const RoutedAlready&) = delete;
  RoutedAlready& operator=(const RoutedAlready&) = delete;

  static bool covers(const Call& call) { return current_ == &call.binding; }

 private:
  static inline constinit thread_local const interpose::Binding* current_ = nullptr;
  const interpose::Binding* before_;
};

// As route_solver. `finish` follows `on_device` whether that succeeds or not, on the calling thread
// and with its floating-point flags, and its time counts as the device's.
void route_loop(Call& call, Shape shape, const CallCost& cost, Task on_host, Task on_device,
                Task finish);

}  // namespace ferryblas::route
