// One call of a gufunc's inner loop: a stack of problems, in the caller's own arrays.
#pragma once

#include <functional>

#include "core/stack.h"
#include "lapack/stacks/drivers.h"
#include "numpy/hook.h"
#include "route/call.h"
#include "route/call_cost.h"

namespace ferryblas::numpy {

using lapack::SolverCost;
using route::Shape;

class Loop {
 public:
  Loop(const Hook& hook, char** arguments, const Index* dimensions, const Index* steps, void* data)
      : hook_(hook), arguments_(arguments), dimensions_(dimensions), steps_(steps), data_(data) {}

  std::string_view gufunc() const { return hook_.gufunc.name; }
  int operands() const { return hook_.signature.count; }
  Index count() const { return dimensions_[0]; }

  // A vector is a column.
  Index rows(int operand) const { return extent(operand, 0); }
  Index cols(int operand) const { return extent(operand, 1); }

  template <class T>
  Stack<T> stack(int operand) const {
    constexpr Index size = sizeof(T);
    const Index height = rows(operand), width = cols(operand);
    return {
        {reinterpret_cast<T*>(arguments_[operand]), height, width,
         height > 1 ? step(operand, 0) / size : 1, width > 1 ? step(operand, 1) / size : height},
        steps_[operand] / size,
        count()};
  }

  // Whether the call is ours to route. It is not if the caller's calls of that routine pass us by,
  // or if the result could depend on the order in which NumPy reads and writes.
  bool may_route(bool is_small) const {
    const Mode mode = settings().mode;
    return (mode == Mode::device || (mode == Mode::automatic && !is_small)) && is_within_reach();
  }

  // NumPy's own loop, for a call that is not routed.
  void leave_to_numpy() const { call_original(arguments_, dimensions_); }

  // The same on some members, for a call that has been routed.
  void by_numpy(Range members) const;

  // For the log and the counts.
  route::Call call() const;

  // Routes one member. `cost` is that of the LAPACK routine. If `on_device` returns, `conclude`
  // follows with the caller's floating-point flags. Otherwise NumPy starts again.
  void route_member(Index member, Shape shape, SolverCost cost, Task on_device,
                    Task conclude) const;

  // Routes some members as one call. After the device, each that it has answered goes to
  // `conclude`, with the caller's floating-point flags, and NumPy does the others.
  void route_together(Range members, Shape shape, const SolverCost& cost,
                      const std::function<void(lapack::Delivery&)>& on_device,
                      const std::function<void(Index member)>& conclude) const;

 private:
  const Operand& described(int operand) const { return hook_.signature.operands[operand]; }
  Index extent(int operand, int axis) const {
    if (axis >= described(operand).rank) return 1;
    const int dimension = described(operand).dimensions[axis];
    return dimension == hook_.signature.shorter_side ? std::min(dimensions_[1], dimensions_[2])
                                                     : dimensions_[dimension];
  }
  Index step(int operand, int axis) const {
    return axis < described(operand).rank ? steps_[described(operand).first_step + axis] : 0;
  }

  void call_original(char** arguments, const Index* dimensions) const;
  bool may_pass_us_by() const;
  bool is_within_reach() const;
  std::optional<Range> addresses_of(int operand) const;
  Index elements(bool Operand::*is_counted) const;

  const Hook& hook_;
  char** arguments_;
  const Index* dimensions_;
  const Index* steps_;
  void* data_;
};

}  // namespace ferryblas::numpy
