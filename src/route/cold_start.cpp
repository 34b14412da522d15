#include "route/cold_start.h"

#include <cmath>

#include "core/settings.h"
#include "device/driver_use.h"
#include "host/registry.h"
#include "route/device_state.h"

namespace ferryblas::route {
namespace {

constexpr double building_kernels = 0.2;  // seconds, on a device that is open

// An earlier process may have found no GPU or a weak one, and be out of date. Looking again when
// so many openings' worth is at stake costs a few percent at most.
constexpr double openings_to_doubt_the_cache = 20;

double saving(const Work& work, double host, const Survey& survey) {
  return survey.has_gpu ? std::max(0.0, host - device_seconds(work, survey.machine)) : 0;
}

template <class T>
void keep_first(std::atomic<const T*>& slot, const T& value) {
  auto fresh = std::make_unique<T>(value);
  const T* none = nullptr;
  if (slot.compare_exchange_strong(none, fresh.get())) static_cast<void>(fresh.release());
}

}  // namespace

ColdStart& ColdStart::of(const host::Library& library, Type type) {
  struct Pair {
    const host::Library* library;
    std::string device;
    std::array<ColdStart, 4> by_type{};
  };
  static constinit host::Registry<Pair> pairs;
  const std::string& device = settings().device;
  const auto is_wanted = [&](const Pair& p) { return p.library == &library && p.device == device; };
  const auto make = [&] { return Pair{&library, device}; };
  return pairs.find_or_add(is_wanted, make).by_type[static_cast<int>(type)];
}

const Survey& ColdStart::current() const {
  const Survey* measured = measured_;
  return measured != nullptr ? *measured : beliefs_.load()->best();
}

const Survey& ColdStart::survey(const host::Library& library, Type type) {
  if (beliefs_ == nullptr) {
    keep_first(beliefs_, {guess_survey(library), recall_survey(library, type)});
  }
  return current();
}

bool ColdStart::is_over(const Work& work) const {
  return measured_ != nullptr && (!current().has_gpu || is_warm(work.type, work.is_level3));
}

void ColdStart::forgo(const Work& work, double observed) {
  forgone_[work.is_level3] += saving(work, observed, current());
  forgone_by_guess_ += saving(work, observed, beliefs_.load()->guessed);
}

bool ColdStart::is_due(const Work& work, double expected) const {
  if (failures_ == 0 && is_warm(work.type, work.is_level3))
    return true;  // only the survey is missing
  const double cost =
      std::ldexp(is_device_open() ? building_kernels : current().opening, failures_);
  const double next = saving(work, expected, current());
  if (next > 0 && forgone_[work.is_level3] + next >= cost) return true;
  const double doubt = openings_to_doubt_the_cache * beliefs_.load()->guessed.opening;
  return measured_ == nullptr && forgone_by_guess_ >= std::ldexp(doubt, failures_);
}

bool ColdStart::open(const host::Library& library, Type type) {
  if (measured_ != nullptr) return true;
  const double expected = survey(library, type).opening;
  const bool was_open = is_device_open();
  Survey found;
  try {
    found = take_survey(library, type);
  } catch (const device::Unavailable&) {
    return false;  // asking cost nothing, so the next call may ask again
  } catch (const std::exception& failure) {
    warn_once("the GPU did not open, so the host BLAS takes its calls", failure);
    ++failures_;
    forgone_[0] = forgone_[1] = forgone_by_guess_ = 0;
    return false;
  }
  // The first opening on a machine fills the kernel cache, and a process's second is partly paid.
  if (was_open || !beliefs_.load()->recalled) found.opening = expected;
  remember_survey(library, type, found);
  keep_first(measured_, found);
  return true;
}

}  // namespace ferryblas::route
