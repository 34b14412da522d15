#include "route/device_state.h"

#include <unistd.h>

#include <atomic>
#include <cstdio>

#include "device/catalog.h"

namespace ferryblas::route {
namespace {

constexpr int failures_to_give_up = 3;

constinit std::atomic<pid_t> owner{0};
constinit std::atomic<const char*> name{nullptr};
constinit std::atomic<int> failures_in_a_row{0};
constinit std::atomic<bool> warned{false};

}  // namespace

// An atfork handler would miss a fork that is under way while the handler is being registered.
bool claim_device() {
  const pid_t self = getpid();
  pid_t claimed = 0;
  return owner.compare_exchange_strong(claimed, self) || claimed == self;
}

const char* device_name() { return name; }

void note_device_success(bool needs_double) {
  failures_in_a_row = 0;
  if (name == nullptr) name = device::catalog()[device::choose(needs_double).index].name.c_str();
}

void note_device_failure(const char* routine, const std::exception& failure) {
  ++failures_in_a_row;
  if (warned.exchange(true)) return;
  dprintf(STDERR_FILENO, "ferryblas: warning: finishing %s on the host BLAS: %s\n", routine,
          failure.what());
}

bool is_device_given_up() { return failures_in_a_row >= failures_to_give_up; }

}  // namespace ferryblas::route
