#include "netlib/lapack/call.h"

#include <bit>
#include <cassert>
#include <limits>

#include "netlib/xerbla.h"
#include "route/call_cost.h"
#include "route/log.h"

namespace ferryblas::netlib {

void LapackCall::send_to_router(Shape shape, Type type, const SolverCost& effort,
                                route::Task on_device) {
  call_.is_routed = true;
  route::route_solver(
      call_, shape, route::cost_of(type, effort), [&] { forward_to_host(); }, on_device);
}

void LapackCall::finish(int bad_position) {
  if (!call_.is_routed) route::log_settled_call(call_);
  assert(bad_position > 0 || bad_ == nullptr);
  if (bad_position > 0) {
    set_info(-bad_position);
    return report_bad_argument(call_, bad_position + 1);  // as if a layout came first
  }
  for (const Workspace& workspace : std::span(workspaces_).first(workspace_count_)) {
    tell_length(workspace, workspace.least);
  }
  if (is_query_) answer_query();
}

// The device needs no workspace, so the host's answer serves both routes, if we accept it.
void LapackCall::answer_query() {
  if (call_.binding.fortran == nullptr || settings().forbids_host_blas()) return;
  forward_to_host();
  for (const Workspace& workspace : std::span(workspaces_).first(workspace_count_)) {
    if (length_told(workspace) < workspace.least) tell_length(workspace, workspace.least);
  }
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
