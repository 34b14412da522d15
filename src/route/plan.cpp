#include "route/plan.h"

#include "device/driver_use.h"
#include "device/opening.h"
#include "device/shield.h"
#include "process/handlers.h"
#include "process/untouched.h"
#include "route/shortcut.h"
#include "runtime/job.h"
#include "stats/clock.h"

namespace ferryblas::route {
namespace {

constexpr int on_host = static_cast<int>(Route::host);
constexpr int on_device = static_cast<int>(Route::device);

constexpr Verdict forked_child{Route::host, "forked child"};
constexpr Verdict no_gpu{Route::host, "no GPU"};
constexpr Verdict unavailable{Route::host, "device unavailable"};

// The calls that auto has on the device: those that overlap, and the large ones with the time when
// they should all be done.
constinit std::atomic<Index> calls_overlapping{0}, calls_queued{0};
constinit std::atomic<Index> queue_end{0};

// Signs can turn on the last digit, so the calls that a host's routine makes for a call with free
// results must not go by the clock either.
constinit thread_local bool is_within_call_with_free_results = false;

}  // namespace

bool may_finish_on_host() {
  return settings().on_error == OnError::host ||
         !is_handler_waiting(
             std::array{&typeid(Error), &typeid(std::runtime_error), &typeid(std::exception)});
}

Plan::~Plan() {
  if (counted_among_ != nullptr) --*counted_among_;
  if (keeps_nested_calls_) is_within_call_with_free_results = false;
}

Verdict Plan::choose() {
  const FloatAndDoubleGuard keep;
  const Mode mode = settings().mode;
  if (mode == Mode::host) return {Route::host, "mode"};
  if (runtime::CallingHost::is_this_thread()) return {Route::host, "nested"};
  if (mode == Mode::automatic) {
    if (settings().head_start == HeadStart::on) take_head_start();
    if (cost_.is_small(shape_)) return {Route::host, "small"};
  }
  if (!rounds_to_nearest()) return {Route::host, "rounding mode"};
  DeviceState& device = DeviceState::current();
  if (device.is_given_up(cost_.type) && may_finish_on_host())
    return {Route::host, "device given up"};
  if (mode == Mode::device) return claim_device() ? Verdict{Route::device, "mode"} : forked_child;

  if (!device.may_have_gpu() || has_head_start_gone_stale()) return no_gpu;
  if (is_within_call_with_free_results) return {Route::host, "size"};
  if (!cost_.solver || !cost_.solver->has_free_results) return weigh();
  const Verdict verdict = choose_by_size();
  is_within_call_with_free_results = keeps_nested_calls_ = true;
  return verdict;
}

// A call on the device then opens it and builds its own kernels, however long that takes.
Verdict Plan::choose_by_size() {
  if (!is_large_enough_for_free_results(shape_)) return {Route::host, "size"};
  if (!claim_device()) return forked_child;
  const bool is_loaded =
      (cost_.kernels() & ~DeviceState::current().loaded[static_cast<int>(cost_.type)]) == 0;
  if (!is_loaded && !may_wait_for_driver()) return unavailable;
  const device::Description* gpu = nullptr;
  try {
    device::run_shielded([&] { gpu = device::open_gpu(is_double(cost_.type)); });
  } catch (const device::Unavailable&) {
    return unavailable;
  } catch (const std::exception& failure) {
    DeviceState::current().note_failure(call_.name, cost_.type, failure);
    return unavailable;
  }
  if (gpu == nullptr) return no_gpu;
  const MachineRates rates = nominal_rates(*gpu, cost_.type);
  return {device_seconds(cost_, rates) < host_seconds(cost_, rates) ? Route::device : Route::host,
          "size"};
}

// A larger call, or a solver's, takes its turn with the whole device.
bool Plan::overlaps_others() const {
  return !cost_.solver && cost_.bytes_in + cost_.bytes_out <= runtime::largest_side_call;
}

void Plan::consult_model(const MachineRates& rates) {
  modelled_ = {host_seconds(cost_, rates), callers_ > 1 && overlaps_others()
                                               ? device_seconds_in_company(cost_, rates, callers_)
                                               : device_seconds(cost_, rates)};
  // What was learnt holds while the model has the same rates, and about as many threads call.
  history_ = &TimingHistory::of(
      class_key({reinterpret_cast<std::uintptr_t>(&call_.routine),
                 reinterpret_cast<std::uintptr_t>(cold_start_),
                 std::bit_cast<std::uint64_t>(rates.host_multiply),
                 std::bit_cast<std::uint64_t>(rates.device.multiply.peak()),
                 std::bit_width(static_cast<std::uint64_t>(callers_ - 1)), cost_.variant},
                shape_));
}

// In levels 1 and 2, what slows the host is its memory, which our copies read too. But memory does
// not put it this far behind: threads that wait for their cores do. That opens no GPU.
bool Plan::is_bound_by_memory() const {
  if (cost_.is_level3 || modelled_[on_device] < modelled_[on_host]) return false;
  return !is_device_open_ ||
         history_->corrected(Route::host, modelled_[on_host]) < 3 * modelled_[on_device];
}

double Plan::expected(Route route) const {
  const bool goes_with_host = route == Route::host || is_bound_by_memory();
  return history_->corrected(goes_with_host ? Route::host : route,
                             modelled_[static_cast<int>(route)]);
}

Verdict Plan::weigh() {
  cold_start_ = &ColdStart::of(library_, cost_.type);
  callers_ = stats::TimedCall::recent_callers();
  for (bool has_looked = false;; has_looked = true) {
    const MachineRates rates = cold_start_->rates();
    if (!rates.has_gpu() ||
        (rates.device.lacks_doubles != 0 && cost_.kernels() != kernels::product))
      return no_gpu;
    consult_model(rates);
    const Readiness state = cold_start_->readiness(cost_.is_level3);
    is_device_open_ = state.is_open;
    const double saving = likely_saving(expected(Route::host), expected(Route::device));
    decision_ = decide(state, cost_.kernels(), saving, in_seconds(now()));
    if (decision_.step == Step::compare) return compare_routes();
    if (decision_.step == Step::give_way) return {Route::host, "GPU shared"};
    if (decision_.step == Step::stay)
      return {Route::host, state.is_open && saving == 0 ? "faster" : "cold start"};

    const FloatingPointGuard keep;
    if (!has_looked) {
      cold_start_->look_around(cost_.is_level3);
    } else if (!claim_device()) {
      return forked_child;
    } else if (decision_.step == Step::prepare) {
      // A solver's threads all stand still while one of them shares its core, so it goes first.
      if (!cost_.solver) cold_start_->prepare(cost_.kernels(), decision_);
      return {Route::host, "cold start"};
    } else if (!cold_start_->prepare(cost_.kernels(), decision_)) {
      return unavailable;
    }
  }
}

Verdict Plan::compare_routes() {
  if (is_bound_by_memory()) return {Route::host, "faster"};
  const auto [route, is_trial] =
      history_->choose(modelled_[on_host], modelled_[on_device], callers_);
  const Verdict verdict{route, is_trial ? "trial" : "faster"};
  if (route == Route::host) return verdict;
  if (!claim_device()) return forked_child;  // a system call, which the host's calls are spared
  return (overlaps_others() ? join_others() : join_queue()) ? verdict
                                                            : Verdict{Route::host, "device busy"};
}

bool Plan::join_others() {
  const Index places = callers_that_fill_the_device(cost_);
  const bool is_full = ++calls_overlapping > places;
  if (is_full &&
      !is_worth_a_wait(expected(Route::host), expected(Route::device), places, callers_)) {
    --calls_overlapping;
    return false;
  }
  has_met_queue_ = is_full;
  counted_among_ = &calls_overlapping;
  return true;
}

bool Plan::join_queue() {
  // A call that is overdue by some time is expected to go on for as long again.
  has_met_queue_ = calls_queued > 0;
  const double wait = has_met_queue_ ? in_seconds(std::abs(queue_end - now())) : 0;
  const double done = wait + expected(Route::device);
  if (has_met_queue_ && expected(Route::host) < done) return false;
  queue_end = now() + in_nanoseconds(done);
  ++*(counted_among_ = &calls_queued);
  return true;
}

Index Plan::learn(Verdict chosen, Index nanoseconds) {
  if (history_ == nullptr) return 0;
  const FloatAndDoubleGuard keep;
  return record(chosen, nanoseconds);
}

Index Plan::record(Verdict chosen, Index nanoseconds) {
  const double observed = in_seconds(nanoseconds);
  // After a wait for another call, either route would be timed in its company.
  if (!has_met_queue_)
    history_->record(chosen.route, modelled_[static_cast<int>(chosen.route)], observed, callers_);
  if (chosen.route == Route::device) return in_nanoseconds(expected(Route::host));

  const bool is_ready = decision_.step == Step::compare;
  const bool has_shortcut = settings().log != Log::calls && !has_met_queue_ &&
                            Shortcut::is_earned(observed, expected(Route::device), is_ready);
  const Shortcut shortcut(call_.binding, shape_);
  shortcut.review(nanoseconds);
  if (has_shortcut) shortcut.grant(chosen.reason);
  if (is_ready) return 0;

  // What holds up one call in several, such as a page fault, would hold up the device too. Calls
  // that go on side by side share the program's time.
  const double usual = history_->is_known(Route::host) ? expected(Route::host) : observed;
  const double calls = (has_shortcut ? 1 + Shortcut::calls_granted : 1) /
                       static_cast<double>(std::max(callers_, stats::TimedCall::callers()));
  DeviceState::current().note_saving(
      calls * likely_saving(std::min(observed, usual), expected(Route::device)));
  if (decision_.step == Step::prepare && cost_.solver && claim_device())
    cold_start_->prepare(cost_.kernels(), decision_);
  return 0;
}

}  // namespace ferryblas::route
