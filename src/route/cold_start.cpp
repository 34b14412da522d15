#include "route/cold_start.h"

#include <system_error>

#include "core/keep_first.h"
#include "core/registry.h"
#include "device/driver_use.h"
#include "device/program_cache.h"
#include "device/shield.h"
#include "lapack/build_ahead.h"
#include "process/cores.h"
#include "process/node.h"
#include "process/seats.h"
#include "process/thread.h"
#include "process/untouched.h"
#include "stats/clock.h"

namespace ferryblas::route {
namespace {

// Of the background thread.
constinit std::atomic<bool> is_busy{false};
constinit std::atomic<bool> has_failed{false};
constinit std::atomic<Index> due_to_end{0};
constinit std::atomic<Kernels> being_compiled{0};

constinit std::atomic<const std::string*> gpus_at_head_start{nullptr};

template <class Steps>
bool start_in_background(const Decision& decision, Index copy_threads, Steps steps) {
  if (is_busy.exchange(true)) return false;
  due_to_end = now() + in_nanoseconds(decision.seconds);
  being_compiled = decision.to_compile;
  has_failed = true;  // until it has succeeded
  const auto run = [=, &state = DeviceState::current()] {
    run_on_all_cores_of_the_process();
    try {
      const device::InBackground background;
      const device::DriverUse use;
      const ThreadLimit limit(copy_threads);
      steps();
      has_failed = false;
    } catch (const device::Unavailable&) {
      // Asking cost nothing, so the next call may ask again.
    } catch (const std::exception& failure) {
      warn_once("the GPU did not open, so the host BLAS takes its calls", failure);
      ++state.failed_openings;
      state.saved = 0;
    }
    is_busy = false;
  };
  try {
    start_thread("ferryblas open", run).detach();
  } catch (const std::system_error&) {
    is_busy = false;
  }
  return true;
}

// The product's kernels come first, since the other sets use them too.
void load_kernels(DeviceState& state, Type type, Kernels needed, Kernels to_compile) {
  state.saved = std::max(state.saved - seconds_to_compile(to_compile), 0.0);
  for (Kernels rest = needed & ~state.loaded[static_cast<int>(type)]; rest != 0;) {
    const Kernels set = (rest & kernels::product) != 0 ? kernels::product : rest & -rest;
    rest &= ~set;
    try {
      const device::CachedOnly cached_only((set & to_compile) == 0);
      lapack::build_kernels(type, set);
      state.note_success(type, set);
    } catch (const device::NotCached&) {
      state.lacking[static_cast<int>(type)] |= set;
    }
  }
}

}  // namespace

ColdStart& ColdStart::of(const host::Library& library, Type type) {
  static constinit Registry<ColdStart> all;
  const auto is_wanted = [&, device = &DeviceState::current()](const ColdStart& known) {
    return &known.library_ == &library && known.type_ == type && &known.device_ == device;
  };
  return all.find_or_add(is_wanted, [&] { return ColdStart(library, type); });
}

MachineRates ColdStart::rates() const {
  const bool copies_follow = settings().threads == 0 && library_.count_threads != nullptr;
  return with_threads(rates_as_found(), library_.threads(), copies_follow);
}

MachineRates ColdStart::rates_as_found() const {
  MachineRates rates = measured_ != nullptr ? *measured_ : believed_;
  rates.host_multiply = host_thread_rate_ * rates.host_threads;
  return rates;
}

Readiness ColdStart::readiness(bool is_level3) const {
  const bool is_at_work = is_busy;
  const auto type = static_cast<int>(type_);
  return {.saved = device_.saved,
          .faded_at = device_.faded_at,
          .is_open = device_.is_open,
          .has_rates = recalled_ || (measured_ != nullptr && (is_host_timed_ || !is_level3)),
          .loaded = device_.loaded[type],
          .lacking = device_.lacking[type] & ~(is_at_work ? being_compiled.load() : 0),
          .busy_until = is_at_work ? std::optional(in_seconds(due_to_end)) : std::nullopt,
          .processes = device_.processes,
          .seat = seat_taken(),
          .is_rank = device_.is_rank,
          .failed_openings = device_.failed_openings};
}

// The count of processes never falls, or the last workers of a pool would open the GPU as it ends.
// Ranks all count from the start, or the first to finish a call would take itself for alone.
void ColdStart::look_around(bool is_level3) {
  if (!device_.is_open) {
    take_seat();
    const NodeShare job = node_share();
    device_.processes = std::max({device_.processes.load(), count_seats(), job.ranks_sharing_gpus});
    device_.is_rank = job.ranks > 1;
    if (device::is_program_cache_empty()) device_.lacking[static_cast<int>(type_)] = kernels::all;
  }
  if (is_level3 && !recalled_) time_host();
}

void ColdStart::time_host() {
  if (is_host_timed_.exchange(true)) return;
  host_thread_rate_ = measure_host_thread(library_, type_);
  if (measured_ != nullptr) write_rates(file_, rates_as_found());
}

bool ColdStart::prepare(Kernels needed, const Decision& decision) {
  const bool waits = decision.step == Step::prepare_first;
  if (waits && !may_wait_for_driver()) return false;
  const bool is_alone = waits && device_.processes == 1 && stats::TimedCall::callers() == 1;
  const MachineRates believed = rates();
  const bool has_begun = start_in_background(decision, library_.copy_thread_limit(), [=, this] {
    const device::Description* gpu = stream::open_gpu(type_);
    if (gpu != nullptr) {
      device_.note_success(type_, 0);
      const Kernels possible = gpu->has_double || !is_double(type_) ? needed : 0;
      load_kernels(device_, type_, possible | kernels::product, decision.to_compile);
      const bool can_measure = (device_.loaded[static_cast<int>(type_)] & kernels::product) != 0;
      if (!can_measure || measured_ != nullptr || (recalled_ && needed != 0)) return;
    }
    keep_first(measured_, measure_device(gpu, type_, believed, is_alone));
    if (is_host_timed_ || gpu == nullptr) write_rates(file_, rates_as_found());
  });
  if (waits) poll_until(std::chrono::steady_clock::time_point::max(), [] { return !is_busy; });
  return !(waits && has_begun && has_failed);
}

// The host comes last, because its threads spin for a while and would slow the copy threads.
bool ColdStart::measure_now() {
  while (measured_ == nullptr) {
    if (!prepare(0, {Step::prepare_first, kernels::product})) return false;
  }
  if (rates().has_gpu()) time_host();
  return true;
}

void prepare_device(Type type) {
  const CancelGuard cancel_guard;
  claim_device_or_throw();
  device::run_shielded([&] { stream::prepare(type); });
  DeviceState::current().note_success(type, kernels::all);
}

// The copy threads are left to the first call, which knows how many the host BLAS allows.
void take_head_start() {
  static constinit std::atomic<bool> is_taken{false};
  if (is_taken || is_taken.exchange(true) || !device::may_have_gpu() || !claim_device()) return;
  keep_first(gpus_at_head_start, visible_gpus());
  start_in_background({Step::prepare, 0, cost_of_opening}, /*copy_threads=*/1, [] {
    if (stream::open_gpu(Type::d) != nullptr || stream::open_gpu(Type::s) != nullptr)
      DeviceState::current().note_success(Type::s, 0);
  });
}

bool has_head_start_gone_stale() {
  const std::string* then = gpus_at_head_start;
  return then != nullptr && *then != visible_gpus();
}

}  // namespace ferryblas::route
