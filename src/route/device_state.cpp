#include "route/device_state.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>

#include "core/registry.h"
#include "core/settings.h"
#include "device/catalog.h"
#include "device/driver_use.h"
#include "route/built.h"

namespace ferryblas::route {
namespace {

constexpr int failures_to_give_up = 3;

// An atfork handler would miss a fork that is under way while the handler is being registered.
constinit std::atomic<pid_t> owner{0};
constinit std::atomic<const char*> latest_name{nullptr};
constinit std::atomic<bool> warned{false};

struct State {
  std::string setting;
  std::array<std::atomic<Kernels>, 4> warm{};
  // Double precision may have another device than single, or none.
  std::array<std::atomic<const device::Description*>, 2> devices{};
  std::array<std::atomic<int>, 2> failures_in_a_row{};
};

State& state() {
  static constinit Registry<State> states;
  const std::string& setting = settings().device;
  return states.find_or_add([&](const State& known) { return known.setting == setting; },
                            [&] { return State{setting}; });
}

}  // namespace

bool claim_device() {
  const pid_t self = getpid();
  pid_t nobody = 0;
  if (owner == 0) owner.compare_exchange_strong(nobody, self);
  return owner == self;
}

const char* device_name() { return latest_name; }

bool is_device_open() { return state().devices[0] != nullptr || state().devices[1] != nullptr; }

Kernels warm_kernels(Type type) { return state().warm[static_cast<int>(type)]; }

void assume_warm(Type type) { state().warm[static_cast<int>(type)] = kernels::all; }

void note_device_success(Type type, Kernels used) {
  State& known = state();
  known.failures_in_a_row[is_double(type)] = 0;
  std::atomic<const device::Description*>& device = known.devices[is_double(type)];
  if (device == nullptr) device = &device::chosen(is_double(type));
  latest_name = device.load()->name.c_str();
  const bool is_news = (used & ~known.warm[static_cast<int>(type)].fetch_or(used)) != 0;
  if (is_news && device.load()->is_gpu) note_on_disk(type, used);
}

void note_device_failure(const char* routine, Type type, const std::exception& failure) {
  ++state().failures_in_a_row[is_double(type)];
  warn_once("finishing " + std::string(routine) + " on the host BLAS", failure);
}

bool is_device_given_up(Type type) {
  return state().failures_in_a_row[is_double(type)] >= failures_to_give_up;
}

void warn_once(const std::string& consequence, const std::exception& failure) {
  if (dynamic_cast<const device::Unavailable*>(&failure) != nullptr) return;
  if (warned.exchange(true)) return;
  dprintf(STDERR_FILENO, "ferryblas: warning: %s: %s\n", consequence.c_str(), failure.what());
}

}  // namespace ferryblas::route
