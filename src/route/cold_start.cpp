#include "route/cold_start.h"

#include <bit>
#include <cmath>
#include <mutex>

#include "core/keep_first.h"
#include "core/registry.h"
#include "core/settings.h"
#include "device/driver_scope.h"
#include "device/driver_use.h"
#include "process/cores.h"
#include "process/seats.h"
#include "route/background.h"
#include "route/built.h"
#include "route/clock.h"
#include "route/device_state.h"
#include "route/head_start.h"

namespace ferryblas::route {
namespace {

// Seconds for one set of kernels.
constexpr double compiling = 1;
constexpr double loading = 0.005;

// How many times over a call must repay a wait whose length is only guessed.
constexpr double margin_for_a_guess = 3;

// Of a solver on the host, beside a start that is under way. Its threads meet so often that they
// all stand still while one of them shares its core.
constexpr double slowdown_in_lockstep = 3;

constexpr double measuring = 0.05;
constexpr double taking_a_survey_over = 1e-4;

// A start in the background costs a program little but the wait for its current step at exit.
constexpr double share_of_an_opening_at_stake = 0.25;

// A driver lets one process at a time do so much of an opening.
constexpr double share_of_an_opening_in_turn = 1.0 / 3;

// An earlier process may have found no GPU or a weak one, and be out of date. Looking again when
// so many openings' worth is at stake costs a few percent at most.
constexpr double openings_to_doubt_the_cache = 20;

constinit std::mutex opening;

double saving(const CallCost& work, double host, const Survey& survey) {
  return survey.has_gpu ? std::max(0.0, host - device_seconds(work, survey.machine)) : 0;
}

Kernels missing_for(const CallCost& work) { return work.kernels() & ~warm_kernels(work.type); }

}  // namespace

ColdStart& ColdStart::of(const host::Library& library, Type type) {
  struct Pair {
    const host::Library* library;
    std::string device;
    std::array<ColdStart, 4> by_type{};
  };
  static constinit Registry<Pair> pairs;
  const std::string& device = settings().device;
  const auto is_wanted = [&](const Pair& p) { return p.library == &library && p.device == device; };
  const auto make = [&] { return Pair{&library, device}; };
  return pairs.find_or_add(is_wanted, make).by_type[static_cast<int>(type)];
}

const Survey& ColdStart::current() const {
  for (const Survey* known : {measured_.load(), with_timed_host_.load()}) {
    if (known != nullptr) return *known;
  }
  const Beliefs& beliefs = *beliefs_;
  return beliefs.recalled ? *beliefs.recalled : beliefs.guessed;
}

const Survey& ColdStart::survey(const host::Library& library, Type type) {
  if (beliefs_ == nullptr) {
    const SurveyFile file(library, type);
    on_disk_ = kernels_on_disk(type);
    keep_first(beliefs_, {file, guess_survey(library), file.read()});
  }
  return current();
}

bool ColdStart::is_over(const CallCost& work) const {
  return measured_ != nullptr && (!current().has_gpu || missing_for(work) == 0);
}

// A narrow lead may be the model's error, so it takes a long run of such calls to open the device.
// The model is surest of long calls, at rates that were measured.
double ColdStart::likely_saving(const CallCost& work, double host) const {
  const double whole = saving(work, host, current()), device = host - whole;
  const bool is_measured = measured_ != nullptr || beliefs_.load()->recalled;
  const double error = is_measured ? std::min(device, 0.001 + device / 8) : device;
  return std::max(whole - error, whole / 20);
}

void ColdStart::forgo(const CallCost& work, double host, double calls) {
  const double likely = calls * likely_saving(work, host);
  forgone_[work.is_level3] += likely;
  forgone_by_guess_ += calls * saving(work, host, beliefs_.load()->guessed);
  credit(work, likely);
}

void ColdStart::credit(const CallCost& work, double saved) const {
  head_start::credit(work, saved / current().opening);
}

double ColdStart::urgency(const CallCost& work, double expected) const {
  const double cost = is_device_open() ? std::min(seconds_to_wait(work), measuring)
                                       : share_of_an_opening_at_stake * current().opening;
  const double next = likely_saving(work, expected);
  const double at_stake = next > 0 ? (forgone_[work.is_level3] + next) / cost : 0;
  const double doubt = openings_to_doubt_the_cache * beliefs_.load()->guessed.opening;
  return std::ldexp(std::max(at_stake, measured_ == nullptr ? forgone_by_guess_ / doubt : 0),
                    -failures_);
}

double ColdStart::sure_claim(const CallCost& work, double expected) const {
  const double turn = share_of_an_opening_in_turn * current().opening;
  return std::ldexp(likely_saving(work, expected) / turn, -failures_);
}

// The compiler holds up a host that works on many threads, and a program that ends soon afterwards
// never makes that good. Only a long product, which can be handed over, is worth that risk early.
bool ColdStart::is_compiling_due(const CallCost& work, double expected, double company) {
  const auto seat = static_cast<double>(seat_taken());
  if (seat > 0 && to_compile(work) != 0) on_disk_ = kernels_on_disk(work.type);
  const double whole = compiling * std::popcount(to_compile(work));
  const double share = share_of_an_opening_at_stake * whole;
  const double next = likely_saving(work, expected);
  if (background::is_making(missing_for(work)) || (seat == 0 && !work.effort && next >= share))
    return true;
  const double stake = current().machine.host_threads * company > 1 ? whole : share;
  return forgone_[work.is_level3] / company + next >= stake * (1 + seat);
}

void ColdStart::learn_host(const host::Library& library, Type type) {
  if (&current() != &beliefs_.load()->guessed) return;
  Survey informed = current();
  informed.machine.host_multiply = measure_host(library, type);
  informed.machine.host_threads = static_cast<double>(library.threads());
  keep_first(with_timed_host_, informed);
}

Kernels ColdStart::to_compile(const CallCost& work) const { return missing_for(work) & ~on_disk_; }

double ColdStart::seconds_to_wait(const CallCost& work) const {
  const Survey& known = current();
  double wait =
      compiling * std::popcount(to_compile(work)) + loading * std::popcount(missing_for(work));
  if (measured_ == nullptr) wait += known.is_fresh() ? taking_a_survey_over : measuring;
  if (!is_device_open()) {
    wait += background::is_at_work() ? background::seconds_until_open() : known.opening;
  }
  return wait;
}

bool ColdStart::is_worth_waiting(const CallCost& work, double expected) const {
  double margin = is_wait_known(work) ? 1 : margin_for_a_guess;
  if (work.effort && background::is_making(missing_for(work)) && current().machine.host_threads > 1)
    margin = 1 / slowdown_in_lockstep;
  return margin * seconds_to_wait(work) < saving(work, expected, current());
}

bool ColdStart::is_wait_known(const CallCost& work) const {
  return to_compile(work) == 0 && (is_device_open() || !has_rivals());
}

// Other threads or processes at work slow the copies and the round trips, and those of this one may
// soon be idle. So such figures are not believed, and replace none that were taken in peace.
void ColdStart::measure(Type type, const host::Library* idle_host, bool is_alone,
                        Survey& found) const {
  const stream::Rates believed = found.machine.device;
  measure_device(type, found);
  const bool is_in_peace = idle_host != nullptr && is_alone;
  stream::Rates& rates = found.machine.device;
  found.measured_at = is_alone ? now() : 0;
  if (!is_in_peace) {
    rates.copy = std::max(rates.copy, believed.copy);
    rates.latency = std::min(rates.latency, believed.latency);
  }
  if (idle_host != nullptr && with_timed_host_ == nullptr &&
      (is_in_peace || !beliefs_.load()->recalled)) {
    // Last, because a host's threads spin for a while afterwards and would slow the copy threads.
    found.machine.host_multiply = measure_host(*idle_host, type);
    found.machine.host_threads = static_cast<double>(idle_host->threads());
  }
}

void ColdStart::take_survey(Type type, const host::Library* idle_host, Haste haste) {
  if (measured_ != nullptr) return;
  Survey found = current();
  const bool shows_the_cost = !is_device_open() && (on_disk_ & kernels::product) != 0;
  const PlaceInLine place;
  const bool is_alone = place.others() == 0;
  const Index start = now();
  found.has_gpu = open_gpu(type, haste);
  if (shows_the_cost && is_alone) found.opening = in_seconds(now() - start);
  if (found.has_gpu && !(haste == Haste::hurry && found.is_fresh())) {
    measure(type, idle_host, is_alone, found);
  }
  if (!beliefs_.load()->recalled || is_alone) beliefs_.load()->file.write(found);
  keep_first(measured_, found);
}

template <class Steps>
bool ColdStart::attempt(Steps steps) {
  try {
    steps();
    return true;
  } catch (const device::Unavailable&) {
    // Asking cost nothing, so the next call may ask again.
  } catch (const std::exception& failure) {
    warn_once("the GPU did not open, so the host BLAS takes its calls", failure);
    ++failures_;
    forgone_[0] = forgone_[1] = forgone_by_guess_ = 0;
  }
  return false;
}

// The host BLAS may be unloaded meanwhile, so the thread does without it.
void ColdStart::start_in_background(const host::Library& library, const CallCost& work) {
  const auto prepare = [this, type = work.type, needed = work.kernels()] {
    attempt([&] {
      const device::DriverUse use;
      std::unique_lock lock(opening);
      take_survey(type, nullptr, Haste::hurry);
      lock.unlock();
      if (current().has_gpu) warm_up(type, needed);
    });
  };
  if (!background::start({current().opening, work.kernels(), copy_thread_limit(library)}, prepare))
    ++failures_;
}

// The copy threads are left to the first call, which knows how many the host BLAS allows.
void ColdStart::open_ahead(const KernelsByType& wanted) {
  const auto open_for = [](Type type) {
    const std::lock_guard lock(opening);
    const PlaceInLine place;
    return open_gpu(type, Haste::hurry);
  };
  const auto prepare = [=] {
    try {
      const device::DriverUse use;
      for (const Type type : {Type::d, Type::z, Type::s, Type::c}) {
        const Kernels needed = wanted[static_cast<int>(type)];
        if (needed != 0 && open_for(type)) warm_up(type, needed);
      }
    } catch (const std::exception&) {
      // A call that needs the device will meet the same failure, and report it.
    }
  };
  const Kernels of_any_type = wanted[0] | wanted[1] | wanted[2] | wanted[3];
  background::start({usual_opening, of_any_type, /*copy_threads=*/1}, prepare);
}

bool ColdStart::open(const host::Library& library, Type type, Haste haste) {
  survey(library, type);
  const ThreadLimit limit(copy_thread_limit(library));
  return attempt([&] {
    if (measured_ != nullptr) return;
    const device::DriverUse use;
    device::require_safe_moment();
    const std::lock_guard lock(opening);
    take_survey(type, background::is_at_work() ? nullptr : &library, haste);
  });
}

}  // namespace ferryblas::route
