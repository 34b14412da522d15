// A call of a LAPACK routine, as the routine's function sees it. lu.cpp shows the pattern: check
// each argument, name the work arrays, return if nothing is left to do, and dispatch.
//
// The function may be run twice up to its dispatch. If it returns without one, a caller that has a
// LAPACK of its own gets that library's answer instead. So it must change no input by itself.
#pragma once

#include <cassert>
#include <span>

#include "lapack/arguments.h"
#include "lapack/cost.h"
#include "lapack/host_lapack.h"
#include "netlib/views.h"
#include "route/call.h"

namespace ferryblas::netlib {

namespace cost = lapack::cost;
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

  struct Workspace {
    void* array;
    const Index* length;  // null if the array comes without one
    Index least;
    bool holds_integers;
    Type type;  // if not
  };

  // What the function's second run has. The first can only pass a small call to the host.
  struct Notes {
    std::span<const void* const> values;  // where the function has each argument
    std::span<Workspace> workspaces;      // room for as many as there are arguments
    std::size_t workspace_count = 0;
  };

  // `arguments` ends with info.
  LapackCall(route::Call& call, std::span<void* const> arguments, Forward forward, Notes* notes)
      : call_(call), arguments_(arguments), forward_(forward), notes_(notes) {}

  // The first argument for which this fails is the one reported.
  template <class Value>
  void require(const Value& argument, bool is_valid) {
    if (!is_valid && bad_ == nullptr) bad_ = &argument;
  }

  // Names a work array, which the device never needs, and the least length that Netlib accepts. A
  // length of -1 makes the call a query. Work arrays are checked after all other arguments.
  template <class Array>
  void workspace(Array array, In<Index> length, Index least) {
    note(array, &length, least);
    is_query_ = is_query_ || length == -1;
    if (length < std::max<Index>(least, 1) && too_short_ == nullptr) too_short_ = &length;
  }

  // For an array that comes without its length, but is told it in a query.
  template <class Array>
  void workspace(Array array, Index least) {
    note(array, nullptr, least);
  }

  // Whether an argument is bad, or the call is a query. The function must then return.
  bool is_settled() const { return bad_ != nullptr || too_short_ != nullptr || is_query_; }

  // For a quick return. Otherwise info is 0, or what the route makes it.
  void set_info(Index info) { info_ = info; }

  // For a quick return that changes an input. It does so only once, and only if the caller has no
  // library of its own.
  void unless_host_answers(const auto& answer) const {
    if (notes_ != nullptr && !has_own_routine()) answer();
  }

  // For a routine that is a step of a driver that we export. If that driver went to the host, the
  // step follows it there and this returns true: the route was chosen for the whole, and the step
  // must neither wait for the device nor undo a refusal.
  bool stays_with_host_driver() {
    if (!is_in_host_routine_ || !has_host()) return false;
    forward_to_host();
    return true;
  }

  // Does the call on the better route. The matrix is m x n, and k counts the right-hand sides.
  // weigh() gives the SolverCost, and on_device() calls the driver and returns info, or nothing.
  template <class T, class Weigh, class OnDevice>
  void dispatch(Shape shape, const Weigh& weigh, const OnDevice& on_device) {
    if (route::is_small_solver(shape, type_of<T>) && may_skip_routing()) [[likely]] {
      call_.routine.count_small_call();
      return forward_to_host();
    }
    if (notes_ == nullptr) return;
    send_to_router(shape, type_of<T>, weigh(), [&] {
      if constexpr (std::is_void_v<decltype(on_device())>) {
        on_device();
      } else {
        set_info(on_device());
      }
    });
  }

  // Whether the device has done the call, with an info of 0. A routine may then go on.
  bool has_device_succeeded() const { return call_.is_routed && !is_forwarded_ && info_ == 0; }

  // Routes more work after that, as a call of its own. Both routes' functions return info.
  Index dispatch_more(Shape shape, Type type, const SolverCost& solver,
                      const std::function<Index()>& on_host,
                      const std::function<Index()>& on_device);

  Integers integers(void* data) const { return {data, has_wide_integers(call_.scheme)}; }

  // The library that would take this call on the host, for a driver that needs some of it.
  lapack::HostLapack host_lapack() const;

  bool is_forwarded() const { return is_forwarded_; }

  // After the second run: answers a call that was not dispatched, and sets info.
  void finish();

 private:
  template <class T>
  void note(T* array, const Index* length, Index least) {
    note({array, length, least, false, type_of<T>});
  }
  void note(Integers array, const Index* length, Index least) {
    note({array.data, length, least, true, {}});
  }
  void note(const Workspace& workspace) {
    if (notes_ == nullptr) return;
    assert(notes_->workspace_count < notes_->workspaces.size());
    notes_->workspaces[notes_->workspace_count++] = workspace;
  }

  // A routine's first call is routed, and so enters it in the list of those that were called.
  bool may_skip_routing() const {
    return call_.may_skip_routing() && call_.binding.fortran != nullptr &&
           call_.routine.name() != nullptr;
  }
  void forward_to_host() {
    is_forwarded_ = true;
    forward_(call_.binding.fortran, arguments_.data());
  }
  [[gnu::cold]] void send_to_router(Shape shape, Type type, const SolverCost& solver,
                                    Task on_device);
  void settle();
  bool has_host() const;
  bool has_own_routine() const { return has_host() && call_.binding.own_routine() != nullptr; }
  std::size_t position_of(const void* value) const;
  std::span<const Workspace> workspaces() const;
  Index tell_lengths() const;
  Index query_host() const;
  void tell_length(const Workspace& workspace, Index length) const;
  Index length_told(const Workspace& workspace) const;

  // Whether this thread is inside a host's routine that the router chose.
  static inline constinit thread_local bool is_in_host_routine_ = false;

  route::Call& call_;
  std::span<void* const> arguments_;
  Forward forward_;
  Notes* notes_;
  const void* bad_ = nullptr;
  const void* too_short_ = nullptr;
  bool is_query_ = false;
  bool is_forwarded_ = false;
  Index info_ = 0;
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

// LAPACK destroys A, and SciPy's tests take that as the sign that it was not copied. Bringing the
// factors back would cost a transfer, so the singular values or eigenvalues stand in for them.
template <class T>
void overwrite_diagonal(T* a, Index lda, const auto* values, Index count) {
  for (Index i = 0; i < count; ++i) a[i + i * lda] = values[i];
}

}  // namespace ferryblas::netlib
