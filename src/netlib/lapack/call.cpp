#include "netlib/lapack/call.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>
#include <vector>

#include "netlib/xerbla.h"
#include "process/modules.h"
#include "route/call_cost.h"

namespace ferryblas::netlib {

// The lengths come first, so that the host's query cannot disturb a result. If the host refuses the
// query, it has refused the call, and reported that in its own way.
void LapackCall::send_to_router(Shape shape, Type type, const SolverCost& solver, Task on_device) {
  call_.is_routed = true;
  route::route_solver(
      call_, shape, route::cost_of(type, solver),
      [&] {
        struct Inside {
          bool before = std::exchange(is_in_host_routine_, true);
          ~Inside() { is_in_host_routine_ = before; }
        } const inside;
        forward_to_host();
        call_.has_stopped_early = integers(arguments_.back()).get(0) > 0;
      },
      [&] {
        info_ = tell_lengths();
        if (info_ == 0) on_device();
        call_.has_stopped_early = info_ > 0;
      });
}

Index LapackCall::dispatch_more(Shape shape, Type type, const SolverCost& solver,
                                const std::function<Index()>& on_host,
                                const std::function<Index()>& on_device) {
  Index info = 0;
  route::route_solver(
      call_, shape, route::cost_of(type, solver), [&] { info = on_host(); },
      [&] { info = on_device(); });
  return info;
}

void LapackCall::finish() {
  if (is_forwarded_) return;
  if (!call_.is_routed) return settle();
  integers(arguments_.back()).set(0, info_);
}

// For a bad argument, a query or a quick return.
void LapackCall::settle() {
  if (!runtime::CallingHost::is_this_thread()) stats::log_settled_call(call_.name);
  if (has_own_routine()) return forward_to_host();

  const Integers info = integers(arguments_.back());
  if (const void* bad = bad_ != nullptr || is_query_ ? bad_ : too_short_) {
    const int position = static_cast<int>(position_of(bad)) + 1;
    info.set(0, -position);
    return report_bad_argument(call_, position + 1);  // as if a layout came first
  }
  if (is_query_) return info.set(0, tell_lengths());
  for (const Workspace& workspace : workspaces()) tell_length(workspace, workspace.least);
  info.set(0, info_);
}

lapack::HostLapack LapackCall::host_lapack() const {
  const void* beside = has_host() ? call_.binding.fortran.load() : nullptr;
  const auto find = [beside, scheme = call_.scheme](const std::string& name) -> void* {
    if (beside == nullptr) return nullptr;
    return Module::holding(beside).find(host::Symbol(scheme, name.c_str(), "_").c_str());
  };
  return {find, has_wide_integers(call_.scheme)};
}

bool LapackCall::has_host() const {
  return call_.binding.fortran != nullptr && !settings().forbids_host_blas();
}

// Counted from 0.
std::size_t LapackCall::position_of(const void* value) const {
  const auto found = std::ranges::find(notes_->values, value);
  assert(found != notes_->values.end());
  return found - notes_->values.begin();
}

std::span<const LapackCall::Workspace> LapackCall::workspaces() const {
  return notes_->workspaces.first(notes_->workspace_count);
}

// Puts a length that serves both routes at the start of each work array. The device needs none, so
// that is the host's answer to a query, if we accept it. Returns that query's info.
Index LapackCall::tell_lengths() const {
  for (const Workspace& workspace : workspaces()) tell_length(workspace, workspace.least);
  if (!has_host() || std::ranges::none_of(workspaces(), &Workspace::length)) return 0;
  const Index info = query_host();
  for (const Workspace& workspace : workspaces()) {
    if (length_told(workspace) < workspace.least) tell_length(workspace, workspace.least);
  }
  return info;
}

Index LapackCall::query_host() const {
  std::vector<void*> arguments(arguments_.begin(), arguments_.end());
  std::vector<Index> lengths(arguments.size(), -1);  // as integers of either width
  for (const Workspace& workspace : workspaces()) {
    if (workspace.length == nullptr) continue;
    const std::size_t position = position_of(workspace.length);
    arguments[position] = &lengths[position];
  }
  Index info = 0;
  arguments.back() = &info;
  const runtime::CallingHost calling;
  forward_(call_.binding.fortran, arguments.data());
  return integers(&info).get(0);
}

void LapackCall::tell_length(const Workspace& workspace, Index length) const {
  length = std::max<Index>(length, 1);
  if (workspace.holds_integers) return integers(workspace.array).set(0, length);
  with_type(workspace.type, [&]<class T>(T) {
    // Rounded up in integers, so that the conversion is exact.
    const int digits = std::bit_width(static_cast<std::uint64_t>(length));
    const Index unit = Index{1} << std::max(digits - std::numeric_limits<Real<T>>::digits, 0);
    *static_cast<T*>(workspace.array) = static_cast<Real<T>>(round_up(length, unit));
  });
}

Index LapackCall::length_told(const Workspace& workspace) const {
  if (workspace.holds_integers) return integers(workspace.array).get(0);
  return with_type(workspace.type, [&]<class T>(T) {
    return static_cast<Index>(std::real(*static_cast<T*>(workspace.array)));
  });
}

}  // namespace ferryblas::netlib
