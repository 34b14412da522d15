// A call of a LAPACK routine, as the routine's function sees it. linear.cpp shows the pattern:
// check each argument, name the workspace, return if nothing is left to do, and dispatch.
// The function may be run twice up to its dispatch, so it must change no input on the way there.
#pragma once

#include <array>
#include <span>

#include "lapack/arguments.h"
#include "lapack/cost.h"
#include "netlib/views.h"
#include "route/call.h"

namespace ferryblas::netlib {

using lapack::Integers;
using lapack::SolverCost;
using route::Shape;

// An argument that can be bad. It is passed by reference, so that its address tells its position.
template <class Value>
using In = const Value&;

class LapackCall {
 public:
  // Calls a host's routine with the arguments as they came.
  using Forward = void (*)(void* routine, void* const* arguments);

  // `arguments` ends with info.
  LapackCall(route::Call& call, std::span<void* const> arguments, Forward forward, bool may_route)
      : call_(call), arguments_(arguments), forward_(forward), may_route_(may_route) {}

  // The first argument for which this fails is the one reported.
  template <class Value>
  void require(const Value& argument, bool is_valid) {
    if (!is_valid && bad_ == nullptr) bad_ = &argument;
  }

  // Names a work array, which the device never needs, and the least length that Netlib accepts. A
  // length of -1 makes the call a query. Work arrays are checked after all other arguments.
  template <class Array>
  void workspace(Array array, In<Index> length, Index least) {
    workspace(array, least);
    is_query_ = is_query_ || length == -1;
    if (length < std::max<Index>(least, 1) && too_short_ == nullptr) too_short_ = &length;
  }

  // For an array that comes without its length, but is told it in a query.
  template <class T>
  void workspace(T* array, Index least) {
    workspaces_[workspace_count_++] = {array, least, false, type_of<T>};
  }
  void workspace(Integers array, Index least) {
    workspaces_[workspace_count_++] = {array.data, least, true, {}};
  }

  // Whether an argument is bad, or the call is a query. The function must then return.
  bool is_settled() const { return bad_ != nullptr || too_short_ != nullptr || is_query_; }

  // For a quick return. Otherwise info is 0, or what the route makes it.
  void set_info(Index info) const { integers(arguments_.back()).set(0, info); }

  // Does the call on the better route. The matrix is m x n, and k counts the right-hand sides.
  // effort() gives the SolverCost, and on_device() calls the driver and returns info, or nothing.
  template <class T, class Weigh, class OnDevice>
  void dispatch(Shape shape, const Weigh& effort, const OnDevice& on_device) {
    if (route::is_small_solver(shape, type_of<T>) && may_skip_routing()) [[likely]] {
      call_.routine.count_small_call();
      return forward_to_host();
    }
    needs_router_ = !may_route_;
    if (needs_router_) return;
    send_to_router(shape, type_of<T>, effort(), [&] {
      if constexpr (std::is_void_v<decltype(on_device())>) {
        on_device();
      } else {
        set_info(on_device());
      }
    });
  }

  Integers integers(void* data) const { return {data, has_wide_integers(call_.scheme)}; }

  bool is_forwarded() const { return is_forwarded_; }
  bool needs_router() const { return needs_router_; }
  bool is_bad(const void* argument) const {
    return argument == (bad_ != nullptr || is_query_ ? bad_ : too_short_);
  }

  // Unless the host took the call: reports the bad argument, if its position is not 0, or else
  // tells the lengths of the work arrays.
  void finish(int bad_position);

 private:
  struct Workspace {
    void* array;
    Index least;
    bool holds_integers;
    Type type;  // if not
  };

  // A routine's first call is routed, and so enters it in the list of those that were called.
  bool may_skip_routing() const {
    return call_.may_skip_routing() && call_.binding.fortran != nullptr &&
           call_.routine.name() != nullptr;
  }
  void forward_to_host() {
    is_forwarded_ = true;
    forward_(call_.binding.fortran, arguments_.data());
  }
  [[gnu::cold]] void send_to_router(Shape shape, Type type, const SolverCost& effort,
                                    route::Task on_device);
  void answer_query();
  void tell_length(const Workspace& workspace, Index length) const;
  Index length_told(const Workspace& workspace) const;

  route::Call& call_;
  std::span<void* const> arguments_;
  Forward forward_;
  bool may_route_;
  bool needs_router_ = false;
  const void* bad_ = nullptr;
  const void* too_short_ = nullptr;
  bool is_query_ = false;
  bool is_forwarded_ = false;
  std::size_t workspace_count_ = 0;
  std::array<Workspace, 3> workspaces_;
};

// LAPACK's matrices lie by columns.
constexpr bool spans(Index ld, Index rows) { return ld >= std::max<Index>(rows, 1); }

template <class T>
Matrix<T> dense(T* a, Index rows, Index cols, Index ld) {
  return dense(Layout::columns, a, rows, cols, ld);
}

template <class T>
Matrix<T> half(Uplo uplo, T* a, Index n, Index ld) {
  return half(Layout::columns, uplo, a, n, ld);
}

}  // namespace ferryblas::netlib
