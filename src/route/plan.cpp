#include "route/plan.h"

#include "ferryblas_error.h"
#include "process/idle_spin.h"
#include "process/seats.h"
#include "process/untouched.h"
#include "route/call_class.h"
#include "route/clock.h"
#include "route/cold_start.h"
#include "route/device_state.h"
#include "route/head_start.h"
#include "route/timing_history.h"
#include "runtime/context.h"

namespace ferryblas::route {
namespace {

constexpr int on_host = static_cast<int>(Route::host);
constexpr int on_device = static_cast<int>(Route::device);

// The calls that have been weighed and are not over, on either route.
constinit std::atomic<int> calls_under_way{0};
constinit std::atomic<int> most_under_way{1};

// The calls that auto has sent to the device, and when they should all be done.
constinit std::atomic<int> calls_queued{0};
constinit std::atomic<Index> queue_end{0};

// The more a call is overdue, the longer it is likely to go on.
double seconds_to_wait() { return calls_queued > 0 ? in_seconds(std::abs(queue_end - now())) : 0; }

// How much of its depth the host takes of a call before the device is asked for again, or 0 if the
// call is not worth cutting. A shallower slab would slow the host.
Index slab_of(const CallCost& work, double seconds_on_host) {
  constexpr Index shallowest = 512;
  constexpr double seconds = 0.05;
  const auto depth = static_cast<double>(work.depth) * std::min(seconds / seconds_on_host, 1.0);
  const Index slab = round_up(static_cast<Index>(depth) + 1, shallowest);
  return 2 * slab <= work.depth ? slab : 0;
}

Index whole_claim(double claim) { return static_cast<Index>(std::min(claim, 1e6)); }

}  // namespace

Plan::Plan(const Call& call, Shape shape, const CallCost& work, const host::Library* library)
    : work_(work), shortcut_(call.binding, shape) {
  const Settings& chosen = settings();
  if (library != nullptr && chosen.mode == Mode::automatic) head_start::note_call();
  if (library == nullptr) {
    if (chosen.mode == Mode::host) throw Error("FERRYBLAS_MODE is host");
    if (!claim_device()) throw Error("a forked child cannot use its parent's OpenCL device");
    verdict_ = {Route::device, chosen.mode == Mode::device ? "mode"
                               : work.effort               ? "no host LAPACK"
                                                           : "no host BLAS"};
  } else if (chosen.mode == Mode::host) {
    verdict_ = {Route::host, "mode"};
  } else if (chosen.mode == Mode::automatic &&
             (work.effort ? is_small_solver : is_small)(shape, work.type)) {
    verdict_ = {Route::host, "small"};
  } else if (chosen.on_error == OnError::host && is_device_given_up(work.type)) {
    verdict_ = {Route::host, "device given up"};
  } else if (chosen.mode == Mode::device) {
    verdict_ = claim_device() ? Verdict{Route::device, "mode"} : forked_child;
  } else {
    const FloatAndDoubleGuard keep;
    verdict_ = weigh(call, shape, *library);
    const int company = ++calls_under_way;
    if (company > most_under_way) most_under_way = company;
    // Another call may need our threads, and so may the next copy.
    if (company == 1 && route() == Route::host && work.operations > 0) end_idle_spins();
  }
}

Plan::~Plan() {
  if (cold_start_ != nullptr) --calls_under_way;
  if (is_queued_) --calls_queued;
}

void Plan::consult_model(const Call& call, Shape shape, const host::Library& library) {
  const Survey& survey = cold_start_->survey(library, work_.type);
  // Programs change the host's thread count as they run.
  const Index threads = library.threads();
  const bool copies_follow = settings().threads == 0 && library.count_threads != nullptr;
  const Machine machine = with_threads(survey.machine, threads, copies_follow);
  modelled_ = {host_seconds(work_, machine), device_seconds(work_, machine)};
  // What was learnt holds for as long as the model has the same rates.
  experience_ = &TimingHistory::of(class_key({reinterpret_cast<std::uintptr_t>(&call.routine),
                                              reinterpret_cast<std::uintptr_t>(cold_start_),
                                              std::bit_cast<std::uint64_t>(machine.host_multiply),
                                              std::bit_cast<std::uint64_t>(machine.device.multiply),
                                              static_cast<std::uint64_t>(threads), work_.variant},
                                             shape));
}

// The verdict, unless the call has waited for the device.
std::optional<Plan::Verdict> Plan::warm_up(const Call& call, Shape shape,
                                           const host::Library& library) {
  ColdStart& cold_start = *cold_start_;
  const auto expected = [&] { return experience_->corrected(Route::host, modelled_[on_host]); };
  const auto stay_on_host = [&](const char* reason) {
    is_forgone_ = true;
    return Verdict{Route::host, reason};
  };
  const double urgency = cold_start.urgency(work_, expected());
  if (urgency >= 0.25 && !is_device_open()) contend_for_a_seat();
  if (urgency < 1) return stay_on_host("cold start");
  if (!claim_device()) return forked_child;

  const FloatingPointGuard keep;
  // The more processes have the GPU or want it, the more another must stand to gain.
  if (!is_device_open()) {
    if (!take_seat(whole_claim(urgency), whole_claim(cold_start.sure_claim(work_, expected()))))
      return stay_on_host("GPU shared");
    head_start::note_opening();
  }
  cold_start.learn_host(library, work_.type);
  consult_model(call, shape, library);
  if (!cold_start.is_compiling_due(work_, expected(), most_under_way))
    return stay_on_host("cold start");
  const Index slab = slab_of(work_, expected());
  const bool need_not_guess = slab > 0 && !cold_start.is_wait_known(work_);
  if (need_not_guess || !cold_start.is_worth_waiting(work_, expected())) {
    // A solver cannot be handed over, and a start beside it would only hold up its threads.
    if (work_.effort) {
      start_afterwards_ = &library;
    } else {
      cold_start.start_in_background(library, work_);
    }
    slab_ = slab;
    return stay_on_host("cold start");
  }
  if (!cold_start.open(library, work_.type, Haste::hurry))
    return Verdict{Route::host, "device unavailable"};
  consult_model(call, shape, library);
  return std::nullopt;
}

Plan::Verdict Plan::weigh(const Call& call, Shape shape, const host::Library& library) {
  cold_start_ = &ColdStart::of(library, work_.type);
  consult_model(call, shape, library);
  if (!cold_start_->is_over(work_)) {
    if (const auto verdict = warm_up(call, shape, library)) return *verdict;
  }
  if (!cold_start_->survey(library, work_.type).has_gpu) return {Route::host, "no GPU"};
  return compare_routes();
}

Plan::Verdict Plan::compare_routes() {
  const auto [route, is_trial] = experience_->choose(modelled_[on_host], modelled_[on_device]);
  if (route == Route::host) return {route, is_trial ? "trial" : "faster"};
  if (!claim_device()) return forked_child;  // a system call, which the host's calls are spared
  const Verdict for_device{route, is_trial ? "trial" : "faster"};
  if (!work_.effort && work_.bytes_in + work_.bytes_out <= runtime::largest_side_call)
    return for_device;

  const double wait = seconds_to_wait();
  const double done = wait + experience_->corrected(route, modelled_[on_device]);
  if (wait > 0) {
    const bool host_is_sooner = experience_->corrected(Route::host, modelled_[on_host]) < done;
    experience_ = nullptr;  // either route would be timed in the other call's company
    if (host_is_sooner) return {Route::host, "device busy"};
  }
  queue_end = now() + in_nanoseconds(done);
  ++calls_queued;
  is_queued_ = true;
  return for_device;
}

Index Plan::nanoseconds_on_host() const {
  const double modelled = modelled_[on_host];
  return in_nanoseconds(experience_ != nullptr ? experience_->corrected(Route::host, modelled)
                                               : modelled);
}

void Plan::learn(Index nanoseconds) const {
  if (experience_ == nullptr) return;
  const FloatAndDoubleGuard keep;
  record(nanoseconds);
}

bool Plan::earns_shortcut(double seconds_on_host) const {
  const double by_device = experience_->corrected(Route::device, modelled_[on_device]);
  return is_forgone_ ? Shortcut::is_earned_when_cold(seconds_on_host, by_device)
                     : Shortcut::is_earned(seconds_on_host, by_device);
}

void Plan::record(Index nanoseconds) const {
  const double share =
      slab_ > 0 ? static_cast<double>(slab_) / static_cast<double>(work_.depth) : 1;
  const double observed = in_seconds(nanoseconds) / share;
  // Calls that go on side by side share the program's time.
  const double company = calls_under_way;
  experience_->record(route(), modelled_[static_cast<int>(route())], observed, company);
  const auto usual = [&] { return experience_->corrected(Route::host, modelled_[on_host]); };
  const bool has_shortcut = route() == Route::host && earns_shortcut(observed);
  if (has_shortcut) shortcut_.grant();
  if (is_forgone_) {
    // What holds up one call in several, such as a page fault, would hold up the device too.
    const bool is_usual_known = experience_->is_known(Route::host, modelled_[on_host]);
    const bool stands_for_more = has_shortcut && small_calls_go_straight();
    cold_start_->forgo(work_, is_usual_known ? std::min(observed, usual()) : observed,
                       stands_for_more ? 1 + Shortcut::calls_granted : share);
  }
  if (start_afterwards_ != nullptr) cold_start_->start_in_background(*start_afterwards_, work_);
  if (route() == Route::device) cold_start_->credit(work_, usual() - observed);
}

}  // namespace ferryblas::route
