#include "route/call.h"

#include <functional>

#include "device/decline.h"
#include "device/failure.h"
#include "fallback/compute.h"
#include "lapack/arguments.h"
#include "process/cores.h"
#include "process/untouched.h"
#include "route/call_cost.h"
#include "route/clock.h"
#include "route/device_state.h"
#include "route/log.h"
#include "route/plan.h"
#include "route/shortcut.h"
#include "route/survey.h"
#include "stream/stream.h"

namespace ferryblas::route {
namespace {

// What may be done with an operation, whatever its type.
struct Ways {
  Task on_host;
  Task on_device;
  Task finish_on_host;
  // The host takes so much of a product's depth. The others then mean the rest, whose work this
  // gives.
  std::function<CallCost(Index)> slab_on_host = {};
};

// Null, or why the host had to finish the call.
const char* try_device(const Call& call, const CallCost& work, const host::Library* library,
                       const Ways& ways) {
  const char* fallback_reason = nullptr;
  try {
    const device::DriverUse use(/*is_last_resort=*/library == nullptr);
    const ThreadLimit limit(library != nullptr ? copy_thread_limit(*library) : 0);
    const device::HostStandsBy host(library != nullptr);
    ways.on_device();
  } catch (const device::Unavailable& refusal) {
    if (library == nullptr) throw;
    fallback_reason = refusal.reason();
  } catch (const lapack::InputLost&) {
    throw;
  } catch (const std::exception& failure) {
    // The BLAS shrinks its tiles, so only a solver can be too large for a device that is sound.
    const auto* error = dynamic_cast<const Error*>(&failure);
    const bool nothing_fits = (settings().mode == Mode::automatic || work.effort) &&
                              error != nullptr && device::is_out_of_memory(*error);
    if (library == nullptr || !(nothing_fits || settings().on_error == OnError::host)) throw;
    if (!nothing_fits) note_device_failure(call.name, work.type, failure);
    fallback_reason = nothing_fits ? "device full" : "device failed";
  }
  fallback_reason != nullptr ? ways.finish_on_host()
                             : note_device_success(work.type, work.kernels());
  return fallback_reason;
}

[[noreturn]] void throw_with_context(const Call& call, const CallCost& work, const Error& error,
                                     bool lacks_host) {
  const host::Symbol symbol = call.is_fortran ? host::Symbol(call.scheme, call.name, "_")
                                              : host::Symbol(call.scheme, "cblas_", call.name);
  std::string message = std::string(symbol.c_str()) + ": ";
  if (lacks_host && (error.status() == 0 || (work.effort && device::is_out_of_memory(error)))) {
    const std::string kind = work.effort ? "LAPACK" : "BLAS";
    message += "there is no host " + kind +
               " (install OpenBLAS, such as Debian's libopenblas0, or set "
               "FERRYBLAS_HOST_BLAS to the path of a " +
               kind + "), and ";
  }
  throw Error(message + error.what(), error.status());
}

void take_better_way(Call& call, Shape shape, const CallCost& work, const Ways& ways) {
  const ErrnoGuard errno_guard;
  device::precede_all_at_exit();
  bool lacks_host = false;
  try {
    call.routine.enlist(call.name);
    const bool lacks_routine = work.effort && call.binding.fortran == nullptr;
    const host::Library* library = lacks_routine ? nullptr : call.binding.bind();
    lacks_host = library == nullptr;
    CallCost rest = work;
    std::optional<Plan> plan(std::in_place, call, shape, rest, library);
    const Index start = now();
    Index rest_start = start;
    while (plan->slab() > 0) {
      const CallCost remainder = ways.slab_on_host(plan->slab());
      plan->learn(now() - rest_start);
      rest = remainder;
      plan.emplace(call, Shape{shape.m, shape.n, rest.depth}, rest, library);
      rest_start = now();
    }
    if (plan->route() == Route::host) ways.on_host();
    const char* fallback_reason =
        plan->route() == Route::device ? try_device(call, rest, library, ways) : nullptr;
    const Index end = now();
    // A failure counts as the device's time, so that auto soon stops trying where nothing fits.
    plan->learn(end - rest_start);
    const Route route = fallback_reason == nullptr ? plan->route() : Route::host;
    call.routine.count(route, end - start, work.operations);
    if (settings().log == Log::silent) return;
    const bool is_handed_over = route == Route::device && rest.depth != work.depth;
    const char* reason = fallback_reason != nullptr ? fallback_reason
                         : is_handed_over           ? "handed over"
                                                    : plan->reason();
    const FloatAndDoubleGuard keep;
    log_call(call, shape,
             {route, reason, end - start, work.operations,
              rest_start - start + plan->nanoseconds_on_host()});
  } catch (const Error& error) {
    throw_with_context(call, work, error, lacks_host);
  }
}

template <class T>
bool has_same_extents(const Matrix<T>& x, const Matrix<T>& y) {
  return x.rows == y.rows && x.cols == y.cols;
}

// Whether `part` is all of the operation, which the host BLAS then does best as it was called.
template <class T>
bool is_all_of(const Product<T>& whole, const Product<T>& part) {
  return has_same_extents(whole.c, part.c) && whole.a.cols == part.a.cols &&
         whole.beta == part.beta && whole.has_second_term() == part.has_second_term();
}
template <class T>
bool is_all_of(const Solve<T>& whole, const Solve<T>& part) {
  return has_same_extents(whole.b, part.b) && whole.alpha == part.alpha;
}
template <class T>
bool is_all_of(const Elementwise<T>& whole, const Elementwise<T>& part) {
  return has_same_extents(whole.y, part.y) && whole.kind == part.kind;
}

template <class T>
void compute_on_host(const Call& call, const Unfinished<T>& unfinished) {
  for (const auto& part : unfinished) {
    std::visit([&](const auto& rest) { fallback::compute(*call.binding.library, rest); }, part);
  }
}

template <template <class> class Operation, class T>
void route_operation(Call& call, Shape shape, Operation<T> operation, Task as_called) {
  bool is_cut = false;
  Unfinished<T> unfinished;
  const auto on_host = [&] {
    is_cut ? fallback::compute(*call.binding.library, operation) : as_called();
  };
  const auto on_device = [&] { stream::run(operation, unfinished); };
  const auto finish = [&] {
    const auto* only = unfinished.size() == 1 ? std::get_if<Operation<T>>(&unfinished[0]) : nullptr;
    const bool never_began = unfinished.empty();
    if (never_began || (only != nullptr && is_all_of(operation, *only))) return on_host();
    compute_on_host(call, unfinished);
  };
  const auto slab_on_host = [&]([[maybe_unused]] Index depth) {
    if constexpr (std::is_same_v<Operation<T>, Product<T>>) {
      fallback::compute(*call.binding.library, operation.slab({0, depth}));
      operation = operation.slab({depth, operation.a.cols});
      is_cut = true;
    }
    return cost_of(operation);
  };
  take_better_way(call, shape, cost_of(operation),
                  {on_host, on_device, finish, std::cref(slab_on_host)});
}

template <class T>
void route_operation(Call& call, Shape shape, const Batch<T>& batch, Task on_host) {
  std::optional<Batch<T>> rest;
  Unfinished<T> unfinished;
  const auto on_device = [&] { stream::run(rest.emplace(batch), unfinished); };
  const auto finish = [&] {
    if (!rest) return on_host();
    compute_on_host(call, unfinished);
    fallback::compute(*call.binding.library, *rest);
  };
  take_better_way(call, shape, cost_of(batch), {on_host, on_device, finish});
}

template <class T>
void route_operation(Call& call, Shape shape, const Reduction<T>& reduction, Task on_host) {
  const auto on_device = [&] { call.result = stream::run(reduction); };
  take_better_way(call, shape, cost_of(reduction), {on_host, on_device, on_host});
}

bool has_shortcut(const Call& call, Shape shape) {
  return call.may_skip_routing() && Shortcut(call.binding, shape).take();
}

void take_shortcut(const Call& call, Index operations, Task on_host) {
  const ErrnoGuard errno_guard;
  const Index start = now();
  on_host();
  call.routine.count(Route::host, now() - start, operations);
}

}  // namespace

template <class Operation>
void route_call(Call& call, Shape shape, const Operation& operation, Task on_host) {
  if (has_shortcut(call, shape)) return take_shortcut(call, cost_of(operation).operations, on_host);
  route_operation(call, shape, operation, on_host);
}

void route_solver(Call& call, Shape shape, const CallCost& work, Task on_host, Task on_device) {
  if (has_shortcut(call, shape)) return take_shortcut(call, work.operations, on_host);
  take_better_way(call, shape, work, {on_host, on_device, on_host});
}

#define INSTANTIATE(T)                                                 \
  template void route_call(Call&, Shape, const Product<T>&, Task);     \
  template void route_call(Call&, Shape, const Batch<T>&, Task);       \
  template void route_call(Call&, Shape, const Solve<T>&, Task);       \
  template void route_call(Call&, Shape, const Elementwise<T>&, Task); \
  template void route_call(Call&, Shape, const Reduction<T>&, Task);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::route
