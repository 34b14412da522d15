// Figures are formatted from integers, so that neither a locale nor a floating-point flag matters.
#include "route/log.h"

#include <fcntl.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "core/untouched.h"
#include "host/services.h"
#include "route/device_state.h"
#include "stream/stream.h"

namespace ferryblas::route {
namespace {

const char* name_of(Route route) { return route == Route::host ? "host" : "device"; }

std::string thousandths(std::uint64_t amount) {
  return std::to_string(amount / 1000) + '.' + std::to_string(1000 + amount % 1000).substr(1);
}

// `ferryblas run` learns from this file whether any process of its command called us.
void tell_launcher() {
  static constinit std::atomic<bool> told{false};
  if (told.load(std::memory_order_relaxed) || told.exchange(true)) return;
  const char* path = secure_getenv("FERRYBLAS_WITNESS_");
  const int file = path != nullptr ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
  if (file < 0) return;
  dprintf(file, ".");
  close(file);
}

std::string summary_rows() {
  std::vector<const Routine*> routines;
  for (const Routine* r = Routine::first(); r != nullptr; r = r->next()) routines.push_back(r);
  std::ranges::sort(routines, {}, [](const Routine* r) { return std::string_view(r->name()); });
  std::string rows;
  for (const Routine* routine : routines) {
    for (const Route route : {Route::host, Route::device}) {
      const Counts counts = routine->counts(route);
      if (counts.calls == 0) continue;
      const auto rate = static_cast<std::uint64_t>(__uint128_t{counts.operations} * 1000 /
                                                   std::max<std::uint64_t>(counts.nanoseconds, 1));
      std::array<char, 128> row{};
      std::snprintf(row.data(), row.size(), "  %-10s %-7s %12" PRIu64 " %14s %12s\n",
                    routine->name(), name_of(route), counts.calls,
                    thousandths(counts.nanoseconds / 1000).c_str(), thousandths(rate).c_str());
      rows += row.data();
    }
  }
  return rows;
}

// Runs after the program's own exit handlers, so their calls are in it.
[[gnu::destructor]] void print_summary() {
  const std::vector<host::Service> services = host::services();
  if ((Routine::first() == nullptr && services.empty()) || settings().log != Log::summary) return;
  std::string rows = summary_rows();
  for (const host::Service& service : services) rows += service.line();
  if (rows.empty()) return;
  tell_launcher();  // calls that are passed on untouched have not
  const char* device = device_name();
  dprintf(STDERR_FILENO,
          "ferryblas: summary (device: %s, %" PRIu64
          " kernel launches)\n  %-10s %-7s %12s %14s %12s\n%s",
          device != nullptr ? device : "not opened", stream::kernel_launches(), "routine", "route",
          "calls", "ms", "GFLOP/s", rows.c_str());
}

}  // namespace

void log_call(const Call& call, Shape shape, Route route, const char* reason, Index nanoseconds) {
  if (settings().log == Log::silent) return;
  tell_launcher();
  if (settings().log != Log::calls) return;
  std::string extents = std::to_string(shape.m);
  for (const Index extent : {shape.n, shape.k}) {
    if (extent != 0) extents += 'x' + std::to_string(extent);
  }
  dprintf(STDERR_FILENO, "ferryblas: %s %s %s (%s) %s ms\n", call.name, extents.c_str(),
          name_of(route), reason, thousandths(nanoseconds / 1000).c_str());
}

void log_settled_call(const Call& call) {
  if (settings().log == Log::silent) return;
  const KeepErrno keep_errno;
  tell_launcher();
  if (settings().log != Log::calls) return;
  dprintf(STDERR_FILENO, "ferryblas: %s - settled (nothing to route) 0.000 ms\n", call.name);
}

}  // namespace ferryblas::route
