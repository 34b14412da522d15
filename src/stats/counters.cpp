#include "stats/counters.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "core/settings.h"
#include "stats/clock.h"
#include "stats/summary.h"

namespace ferryblas::stats {
namespace {

struct LedgerHome {
  Ledger* ledger = nullptr;
  std::string path;  // empty unless the ledger is in a file
  std::atomic<const char*> device{nullptr};
};

constinit std::atomic<LedgerHome*> home{nullptr};
constinit bool is_device_inherited = false;  // it and its launches are a parent's
Index start_of_run = now();

void start_afresh_in_child() {
  const LedgerHome* parents = home;
  if (parents == nullptr || (parents->path.empty() && settings().log != Log::summary)) return;
  is_device_inherited = is_device_inherited || parents->device != nullptr;
  home = nullptr;
  start_of_run = now();
}

// Null if no launcher is watching.
void* map_witness_file(std::string& path) {
  const int file = new_witness_file(path);
  if (file < 0) return nullptr;
  // A page for which the disk had no room would be a SIGBUS.
  void* mapped = posix_fallocate(file, 0, sizeof(Ledger)) == 0
                     ? mmap(nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
  close(file);
  return mapped != MAP_FAILED ? mapped : nullptr;
}

// Threads that race make one each, and the losers' stay empty.
LedgerHome& own_home() {
  LedgerHome* known = home;
  if (known != nullptr) return *known;
  static constinit std::atomic<bool> is_registered{false};
  if (!is_registered.exchange(true)) pthread_atfork(nullptr, nullptr, start_afresh_in_child);

  auto* fresh = new LedgerHome;
  void* zeros = settings().log == Log::summary ? map_witness_file(fresh->path) : nullptr;
  if (zeros == nullptr) {
    fresh->path.clear();
    // A mapping, so that the pages that stay empty take no memory.
    zeros =
        mmap(nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  }
  fresh->ledger = zeros != MAP_FAILED ? static_cast<Ledger*>(zeros) : new Ledger{};
  fresh->ledger->process = getpid();
  fresh->ledger->program.assign(program_invocation_short_name);
  if (home.compare_exchange_strong(known, fresh)) return *fresh;
  delete fresh;
  return *known;
}

}  // namespace

Ledger& own_ledger() { return *own_home().ledger; }
bool has_ledger() { return home != nullptr; }

Counts counts_of(const Routine* routine, Route route) {
  Tally routed{};
  if (has_ledger())
    routed =
        own_ledger().total(routine != nullptr ? routine->name() : nullptr, route == Route::device);
  Counts counts{static_cast<std::uint64_t>(routed.calls),
                static_cast<std::uint64_t>(routed.nanoseconds),
                static_cast<std::uint64_t>(routed.operations)};
  for (const Routine* each = Routine::first(); each != nullptr; each = each->next()) {
    if (route == Route::host && (routine == nullptr || routine == each))
      counts.calls += each->small_calls();
  }
  return counts;
}

void reset_counts() {
  for (Routine* each = Routine::first(); each != nullptr; each = each->next())
    each->forget_small_calls();
  if (has_ledger()) own_ledger().clear();
}

void note_device(const char* name, std::uint64_t kernel_launches) {
  if (is_device_inherited) return;
  LedgerHome& own = own_home();
  std::atomic_ref(own.ledger->kernel_launches) = static_cast<std::int64_t>(kernel_launches);
  if (name != nullptr && own.device.exchange(name) != name) own.ledger->device.assign(name);
}

void note_double_operations(const std::array<std::int64_t, 3>& operations) {
  for (std::size_t i = 0; i < operations.size(); ++i)
    std::atomic_ref(own_ledger().double_operations[i]) = operations[i];
}

void close_ledger(const std::string& hosts) {
  const LedgerHome& own = own_home();
  if (const int file = open(own.path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC); file >= 0) {
    dprintf(file, "%s", hosts.c_str());
    close(file);
    return;
  }
  Summary summary;
  summary.add(*own.ledger, hosts);
  dprintf(STDERR_FILENO, "%s", summary.text(now() - start_of_run).c_str());
}

}  // namespace ferryblas::stats
