#include "route/call.h"

#include "device/decline.h"
#include "device/failure.h"
#include "device/shield.h"
#include "fallback/finish.h"
#include "interpose/routed_already.h"
#include "lapack/arguments.h"
#include "process/cores.h"
#include "process/idle_spin.h"
#include "process/untouched.h"
#include "route/plan.h"
#include "route/shortcut.h"
#include "stats/clock.h"

namespace ferryblas::route {
namespace {

// The failure as the program gets it: with the routine's name, and what to install if it would
// help.
Error error_for_caller(const Call& call, const CallCost& cost, const Error& error,
                       bool lacks_host) {
  const host::Symbol symbol = call.is_fortran ? host::Symbol(call.scheme, call.name, "_")
                                              : host::Symbol(call.scheme, "cblas_", call.name);
  std::string message = std::string(symbol.c_str()) + ": ";
  if (lacks_host && (error.status() == 0 || (cost.solver && device::is_out_of_memory(error)))) {
    const std::string kind = cost.solver ? "LAPACK" : "BLAS";
    message += "there is no host " + kind + " (install OpenBLAS, such as Debian's libopenblas0, ";
    message += "or set FERRYBLAS_HOST_BLAS to the path of a " + kind + "), and ";
  }
  return Error(message + error.what(), error.status());
}

// Gives the verdict if the host has to finish the call, and throws if it cannot or may not.
std::optional<Verdict> try_device(const Call& call, const CallCost& cost,
                                  const host::Library* library, Task on_device) try {
  if (library == nullptr && settings().mode == Mode::host) throw Error("FERRYBLAS_MODE is host");
  if (library == nullptr) claim_device_or_throw();
  const Index copy_threads = library != nullptr ? library->copy_thread_limit() : 0;
  device::run_shielded([&] {
    const device::DriverUse use(/*is_last_resort=*/library == nullptr);
    const ThreadLimit limit(copy_threads);
    const device::HostStandsBy host(library != nullptr);
    on_device();
    DeviceState::current().note_success(cost.type, cost.kernels());
  });
  return std::nullopt;
} catch (const std::exception& failure) {
  const auto* ours = dynamic_cast<const Error*>(&failure);
  const Error error = ours != nullptr ? *ours : Error(failure.what());
  if (library == nullptr || dynamic_cast<const lapack::InputLost*>(&failure) != nullptr)
    throw error_for_caller(call, cost, error, library == nullptr);
  if (const auto* refusal = dynamic_cast<const device::Unavailable*>(&failure))
    return Verdict{Route::host, refusal->reason(), /*is_declined=*/true};
  // The BLAS shrinks its tiles, so only a solver can be too large for a device that is sound.
  if ((settings().mode == Mode::automatic || cost.solver) && device::is_out_of_memory(error))
    return Verdict{Route::host, "device full"};
  if (!may_finish_on_host()) throw error_for_caller(call, cost, error, /*lacks_host=*/false);
  DeviceState::current().note_failure(call.name, cost.type, failure);
  return Verdict{Route::host, "device failed"};
}

// False if the call has none.
bool take_shortcut(const Call& call, Shape shape, const CallCost& cost, Task on_host) {
  if (cost.solver && cost.solver->has_free_results) return false;
  const Shortcut shortcut(call.binding, shape);
  const char* reason = shortcut.take();
  if (reason == nullptr || call.binding.library == nullptr) return false;
  const ErrnoGuard errno_guard;
  stats::TimedCall timed;
  on_host();
  const Index operations = call.has_stopped_early ? 0 : cost.operations;
  const Index end = now();
  timed.enter(call.routine, {}, {Route::host, reason, operations}, end);
  shortcut.review(end - timed.start());
  return true;
}

// No handler of ours may surround a host's routine: the calls that it makes would take that handler
// for the program's. `on_device` may set `has_leftovers`, to leave some of the call to the host.
void take_better_way(Call& call, Shape shape, const CallCost& cost, Task on_host, Task on_device,
                     Task finish_on_host, const bool& has_leftovers = false) {
  if (interpose::RoutedAlready::covers(call.binding)) return on_host();
  if (take_shortcut(call, shape, cost, on_host)) return;
  const ErrnoGuard errno_guard;
  const CancelGuard cancel_guard;
  device::precede_all_at_exit();
  call.routine.enlist(call.name);
  const bool lacks_routine = cost.solver && call.binding.fortran == nullptr;
  const host::Library* library = lacks_routine ? nullptr : call.binding.bind();
  const bool is_small_call = cost.is_small(shape);
  stats::TimedCall timed(is_small_call && library != nullptr && settings().mode != Mode::device);
  const auto enter = [&](Verdict verdict, Index end, Index expected_on_host) {
    const Index operations = call.has_stopped_early ? 0 : cost.operations;
    timed.enter(call.routine, {shape.m, shape.n, shape.k},
                {verdict.route, verdict.reason, operations, expected_on_host}, end);
  };
  if (library == nullptr) {
    try_device(call, cost, nullptr, on_device);
    const char* lack = cost.solver ? "no host LAPACK" : "no host BLAS";
    return enter({Route::device, settings().mode == Mode::device ? "mode" : lack}, now(), 0);
  }

  Plan plan(call, shape, cost, *library);
  const Verdict chosen = plan.choose();
  const Index start = now();
  std::optional<Verdict> fallback;
  if (chosen.route == Route::device) {
    fallback = try_device(call, cost, library, on_device);
    if (fallback || has_leftovers) finish_on_host();
  } else {
    // Another call may need our threads, and so may the next copy.
    if (cost.operations > 0 && !is_small_call && stats::TimedCall::callers() == 1) end_idle_spins();
    on_host();
  }
  const Index end = now();
  // A failure counts as the device's time, so that auto soon stops trying where nothing fits.
  const Verdict taken = fallback.value_or(chosen);
  const bool is_telling = !call.has_stopped_early && !taken.is_declined;
  enter(taken, end, is_telling ? plan.learn(chosen, end - start) : 0);
}

template <template <class> class Operation, class T>
void route_operation(Call& call, Shape shape, const Operation<T>& operation, Task on_host) {
  Unfinished<T> unfinished;
  bool has_leftovers = false;
  const auto on_device = [&] {
    stream::run(operation, unfinished);
    has_leftovers = !unfinished.empty();
  };
  const auto finish = [&] {
    if (fallback::is_untouched(operation, unfinished)) return on_host();
    fallback::finish(*call.binding.library, unfinished);
  };
  take_better_way(call, shape, cost_of(operation), on_host, on_device, finish, has_leftovers);
}

template <class T>
void route_operation(Call& call, Shape shape, const Batch<T>& batch, Task on_host) {
  std::optional<Batch<T>> rest;
  Unfinished<T> unfinished;
  const auto on_device = [&] { stream::run(rest.emplace(batch), unfinished); };
  const auto finish = [&] {
    if (!rest) return on_host();
    fallback::finish(*call.binding.library, unfinished);
    fallback::compute(*call.binding.library, *rest);
  };
  take_better_way(call, shape, cost_of(batch), on_host, on_device, finish);
}

template <class T>
void route_operation(Call& call, Shape shape, const Reduction<T>& reduction, Task on_host) {
  const auto on_device = [&] { call.result = stream::run(reduction); };
  take_better_way(call, shape, cost_of(reduction), on_host, on_device, on_host);
}

}  // namespace

template <class Operation>
void route_call(Call& call, Shape shape, const Operation& operation, Task on_host) {
  route_operation(call, shape, operation, on_host);
}

void route_solver(Call& call, Shape shape, const CallCost& cost, Task on_host, Task on_device) {
  take_better_way(call, shape, cost, on_host, on_device, on_host);
}

void route_loop(Call& call, Shape shape, const CallCost& cost, Task on_host, Task on_device,
                Task finish) {
  take_better_way(call, shape, cost, on_host, on_device, finish, /*has_leftovers=*/true);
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
