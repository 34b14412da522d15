// The functions of ferryblas.h.
#include <unistd.h>

#include "core/text.h"
#include "host/installed.h"
#include "interpose/services.h"
#include "process/untouched.h"
#include "route/cold_start.h"
#include "stats/counters.h"
#include "stream/stream.h"

#pragma GCC visibility push(default)
#include "ferryblas.h"
#pragma GCC visibility pop

using namespace ferryblas;

namespace {

constinit std::atomic<std::uint64_t> launches_at_reset{0};

std::string_view or_empty(const char* text) { return text != nullptr ? text : ""; }

int complain(std::string_view message) {
  dprintf(STDERR_FILENO, "ferryblas: %.*s\n", static_cast<int>(message.size()), message.data());
  return -1;
}

void open_device(Type type) {
  route::claim_device_or_throw();
  const host::Library* library = host::default_blas();
  if (library != nullptr && route::DeviceState::current().may_have_gpu())
    route::ColdStart::of(*library, type).measure_now();
  route::prepare_device(type);
}

// Runs after the program's own exit handlers, so that their calls are in the summary.
[[gnu::destructor]] void close_ledger() {
  const std::vector<interpose::Service> services = interpose::services();
  if ((!stats::has_ledger() && services.empty()) || settings().log != Log::summary) return;
  std::string hosts;
  for (const interpose::Service& service : services) hosts += service.line();
  stats::note_device(stream::device_name(), stream::kernel_launches());
  stats::close_ledger(hosts);
}

}  // namespace

int ferryblas_set(const char* name, const char* value) {
  const auto complaint = change_setting(or_empty(name), or_empty(value));
  return complaint ? complain(*complaint) : 0;
}

int ferryblas_get(const char* name, char* value, size_t size) {
  const auto text = settings().text(or_empty(name));
  return text ? std::snprintf(value, size, "%s", text->c_str()) : -1;
}

ferryblas_counts ferryblas_count(const char* routine, ferryblas_route taken) {
  const std::string wanted = lower_case(trimmed(or_empty(routine)));
  const stats::Routine* known = stats::Routine::first();
  while (known != nullptr && wanted != known->name()) known = known->next();
  if (routine != nullptr && known == nullptr) return {};
  const stats::Counts counts = stats::counts_of(
      known, taken == FERRYBLAS_ROUTE_HOST ? stats::Route::host : stats::Route::device);
  return {counts.calls, counts.nanoseconds, counts.operations};
}

uint64_t ferryblas_kernel_launches() { return stream::kernel_launches() - launches_at_reset; }

void ferryblas_reset_counts() {
  launches_at_reset = stream::kernel_launches();
  stats::reset_counts();
}

int ferryblas_open_device(const char* types) {
  const ErrnoGuard errno_guard;
  const CancelGuard cancel_guard;
  const FloatingPointGuard floating_point_guard;
  const std::string letters = lower_case(trimmed(or_empty(types)));
  if (letters.empty() || letters.find_first_not_of("sdcz") != letters.npos) {
    return complain("ferryblas_open_device takes some of the letters s, d, c and z");
  }
  try {
    for (const Type type : {Type::d, Type::z, Type::s, Type::c}) {
      if (letters.find(letter(type)) != letters.npos) open_device(type);
    }
  } catch (const std::exception& failure) {
    return complain(failure.what());
  }
  return 0;
}

const char* ferryblas_device_name() { return stream::device_name(); }
