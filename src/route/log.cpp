#include "route/log.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "interpose/services.h"
#include "process/untouched.h"
#include "route/clock.h"
#include "route/device_state.h"
#include "stats/summary.h"
#include "stream/stream.h"

namespace ferryblas::route {
namespace {

// This process's ledger: in a file if a launcher is watching, and otherwise in its own memory.
class OwnLedger {
 public:
  // Threads that race make one each, and the losers' stay empty.
  static OwnLedger& get() {
    OwnLedger* known = current;
    if (known != nullptr) return *known;
    if (!is_registered.exchange(true)) pthread_atfork(nullptr, nullptr, start_afresh);
    auto* fresh = new OwnLedger;
    return current.compare_exchange_strong(known, fresh) ? *fresh : *known;
  }
  static bool exists() { return current != nullptr; }

  Ledger* operator->() const { return ledger_; }

  void note_device() {
    if (is_inherited) return;
    std::atomic_ref(ledger_->kernel_launches) =
        static_cast<std::int64_t>(stream::kernel_launches());
    const char* name = device_name();
    if (name != nullptr && device_.exchange(name) != name) ledger_->device.assign(name);
  }

  // The launcher reports for us, unless it has ended.
  void close_with(const std::string& hosts) const {
    if (const int file = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC); file >= 0) {
      dprintf(file, "%s", hosts.c_str());
      close(file);
      return;
    }
    Summary summary;
    summary.add(*ledger_, hosts);
    dprintf(STDERR_FILENO, "%s", summary.text(now() - start).c_str());
  }

 private:
  OwnLedger() {
    void* mapped = MAP_FAILED;
    if (const int file = new_witness_file(path_); file >= 0) {
      // A page for which the disk had no room would be a SIGBUS.
      if (posix_fallocate(file, 0, sizeof(Ledger)) == 0) {
        mapped = mmap(nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
      }
      close(file);
    }
    if (mapped == MAP_FAILED) path_.clear();
    ledger_ = mapped != MAP_FAILED ? static_cast<Ledger*>(mapped) : new Ledger{};
    ledger_->process = getpid();
    ledger_->program.assign(program_invocation_short_name);
  }

  static void start_afresh() {
    current = nullptr;
    is_inherited = device_name() != nullptr;
    start = now();
  }

  static inline constinit std::atomic<OwnLedger*> current{nullptr};
  static inline constinit std::atomic<bool> is_registered{false};
  static inline constinit bool is_inherited = false;  // the device and its launches are a parent's
  static inline Index start = now();

  std::string path_;
  Ledger* ledger_;
  std::atomic<const char*> device_{nullptr};
};

// Runs after the program's own exit handlers, so their calls are in it.
[[gnu::destructor]] void close_ledger() {
  const std::vector<interpose::Service> services = interpose::services();
  if ((!OwnLedger::exists() && services.empty()) || settings().log != Log::summary) return;
  std::string hosts;
  for (const interpose::Service& service : services) hosts += service.line();
  OwnLedger& ledger = OwnLedger::get();
  ledger.note_device();  // it may have been opened, and taken no call
  ledger.close_with(hosts);
}

void enter_in_ledger(const Call& call, const Outcome& outcome) {
  OwnLedger& ledger = OwnLedger::get();
  const bool is_on_device = outcome.route == Route::device;
  const bool is_estimated = is_on_device && outcome.expected_on_host > 0;
  ledger->add(call.name, is_on_device, outcome.reason,
              {.calls = 1,
               .nanoseconds = outcome.nanoseconds,
               .operations = outcome.operations,
               .estimates = is_estimated ? 1 : 0,
               .saved = is_estimated ? outcome.expected_on_host - outcome.nanoseconds : 0});
  if (is_on_device) ledger.note_device();
}

void tell_launcher_once() {
  static constinit std::atomic<bool> told{false};
  if (!told.load(std::memory_order_relaxed) && !told.exchange(true)) tell_launcher();
}

}  // namespace

void log_call(const Call& call, Shape shape, const Outcome& outcome) {
  if (settings().log == Log::summary) enter_in_ledger(call, outcome);
  if (settings().log != Log::calls) return;
  tell_launcher_once();
  std::string extents = std::to_string(shape.m);
  for (const Index extent : {shape.n, shape.k}) {
    if (extent != 0) extents += 'x' + std::to_string(extent);
  }
  const Index microseconds = outcome.nanoseconds / 1000;
  dprintf(STDERR_FILENO, "ferryblas: %s %s %s (%s) %td.%03td ms\n", call.name, extents.c_str(),
          outcome.route == Route::host ? "host" : "device", outcome.reason, microseconds / 1000,
          microseconds % 1000);
}

void log_settled_call(const Call& call) {
  if (settings().log == Log::silent) return;
  const ErrnoGuard errno_guard;
  tell_launcher_once();
  if (settings().log != Log::calls) return;
  dprintf(STDERR_FILENO, "ferryblas: %s - settled (nothing to route) 0.000 ms\n", call.name);
}

void reset_summary() {
  if (OwnLedger::exists()) OwnLedger::get()->clear();
}

}  // namespace ferryblas::route
