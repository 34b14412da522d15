// One call of a BLAS or LAPACK routine, on its way to the host or the device.
#pragma once

#include "core/operation.h"
#include "core/settings.h"
#include "core/task.h"
#include "interpose/binding.h"
#include "stats/log.h"

namespace ferryblas::route {

using stats::Route;
using stats::Routine;

struct CallCost;

// The extents as the caller gave them. Level 1 has only m, and only level 3 has k. For a band
// matrix, n is the number of diagonals. In LAPACK, k counts the right-hand sides.
struct Shape {
  Index m = 0;
  Index n = 0;
  Index k = 0;
};

// Whether a host finishes the call sooner than any device could answer.
constexpr bool is_small(Shape shape, Type type) {
  if (shape.k == 0) return shape.m * std::max<Index>(shape.n, 1) * size_of(type) < 1 << 20;
  return shape.m * shape.n * shape.k * parts(type) * parts(type) < 1 << 20;
}

// The same for LAPACK, where factoring and solving are about as much work as this product.
constexpr bool is_small_solver(Shape shape, Type type) {
  return is_small({shape.m, shape.n, std::min(shape.m, shape.n) + shape.k}, type);
}

struct Call {
  Routine& routine;
  const char* name;  // "dgemm"
  interpose::Binding& binding;
  host::SymbolScheme scheme;
  bool is_fortran;
  bool is_routed = false;  // not if its arguments were bad, or it had nothing to multiply
  Reduced result = {};
  bool has_stopped_early = false;  // a solver that gave up, and did not do all its arithmetic

  // Whether a small call may go straight to the host BLAS.
  bool may_skip_routing() const {
    return small_calls_go_straight() && binding.library.load(std::memory_order_acquire);
  }
};

// Does the call on the better route, and counts and logs it. `on_host` is the same work as
// `operation`, done by the library in the call's binding. A reduction sets the call's result.
template <class Operation>
void route_call(Call& call, Shape shape, const Operation& operation, Task on_host);

// The same for a LAPACK routine. If the device cannot finish it, the host starts again.
void route_solver(Call& call, Shape shape, const CallCost& cost, Task on_host, Task on_device);

// And for a loop of NumPy's. `finish` follows `on_device` whether that succeeds or not, on the
// calling thread and with its floating-point flags, and its time counts as the device's.
void route_loop(Call& call, Shape shape, const CallCost& cost, Task on_host, Task on_device,
                Task finish);

}  // namespace ferryblas::route
