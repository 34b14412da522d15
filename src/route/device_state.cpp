#include "route/device_state.h"

#include <unistd.h>

#include <cstdio>

#include "core/registry.h"
#include "ferryblas_error.h"
#include "process/seats.h"
#include "route/policy.h"
#include "stats/clock.h"

namespace ferryblas::route {
namespace {

// An atfork handler would miss a fork that is under way while the handler is being registered.
constinit std::atomic<pid_t> owner{0};
constinit std::atomic<bool> has_warned{false};

}  // namespace

DeviceState& DeviceState::current() {
  static constinit Registry<DeviceState> states;
  const std::string& setting = settings().device;
  return states.find_or_add([&](const DeviceState& known) { return known.setting == setting; },
                            [&] { return DeviceState{setting}; });
}

void DeviceState::note_saving(double seconds) {
  if (seconds <= 0) return;
  const double time = in_seconds(now());
  double before = faded_at;
  while (!faded_at.compare_exchange_weak(before, faded_at_after(before, seconds, time))) continue;
  if ((saved += seconds) >= saving_for_a_seat && !is_open) take_seat();
}

void DeviceState::note_success(Type type, Kernels used) {
  failures_in_a_row[is_double(type)] = 0;
  is_open = true;
  loaded[static_cast<int>(type)] |= used;
  if (settings().log == Log::summary) stream::update_ledger();
}

void DeviceState::note_failure(const char* routine, Type type, const std::exception& failure) {
  ++failures_in_a_row[is_double(type)];
  warn_once("finishing " + std::string(routine) + " on the host BLAS", failure);
}

bool claim_device() {
  const pid_t self = getpid();
  pid_t nobody = 0;
  if (owner == 0) owner.compare_exchange_strong(nobody, self);
  if (owner == self && stream::device_name() == nullptr) take_seat();
  return owner == self;
}

void claim_device_or_throw() {
  if (!claim_device()) throw Error("a forked child cannot use its parent's OpenCL device");
}

void warn_once(const std::string& consequence, const std::exception& failure) {
  if (has_warned.exchange(true)) return;
  dprintf(STDERR_FILENO, "ferryblas: warning: %s: %s\n", consequence.c_str(), failure.what());
}

}  // namespace ferryblas::route
