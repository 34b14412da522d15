#include "stats/ledger.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

namespace ferryblas {
namespace {

constexpr std::array figures{&Tally::calls,      &Tally::nanoseconds, &Tally::wall,
                             &Tally::operations, &Tally::estimates,   &Tally::saved};

// All names lie in our library, so the lower half of an address is enough.
std::uint64_t short_address(const char* name) {
  return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(name));
}

}  // namespace

int new_witness_file(std::string& path) {
  const char* folder = secure_getenv(witness_variable);
  if (folder == nullptr) return -1;
  path = std::string(folder) + "/XXXXXX";
  return mkostemp(path.data(), O_CLOEXEC);
}

void tell_launcher() {
  std::string path;
  if (const int file = new_witness_file(path); file >= 0) close(file);
}

Tally& Tally::operator+=(const Tally& more) {
  for (const auto figure : figures) this->*figure += more.*figure;
  return *this;
}

void Ledger::add(const char* routine, bool is_on_device, const char* reason, const Tally& more) {
  const std::uint64_t key = short_address(routine) << 32 |
                            (short_address(reason) << 1 & 0xffff'ffff) | (is_on_device ? 1 : 0);
  const auto entry_from = [&](std::uint64_t place) -> Entry* {
    for (std::size_t probe = 0; probe < entries.size(); ++probe) {
      Entry& entry = entries[(place + probe) % entries.size()];
      std::uint64_t found = std::atomic_ref(entry.key).load();
      if (found == 0 && std::atomic_ref(entry.key).compare_exchange_strong(found, key)) {
        entry.routine.assign(routine);
        entry.reason.assign(reason);
        return &entry;
      }
      if (found == key) return &entry;
    }
    return nullptr;
  };
  Entry* entry = entry_from(key);
  if (entry == nullptr) return;
  // Threads part ways at a busy entry. Their stacks are evenly spaced, so a prime tells them apart.
  if (std::atomic_ref(entry->tally.calls).load() >= 10'000) {
    const auto thread = reinterpret_cast<std::uintptr_t>(__builtin_thread_pointer()) >> 12;
    entry = entry_from(key + 127 * (1 + thread % 31));
  }
  for (const auto figure : figures) {
    if (more.*figure != 0) std::atomic_ref(entry->tally.*figure) += more.*figure;
  }
}

Tally Ledger::total(const char* routine, bool is_on_device) {
  Tally sum{};
  for (Entry& entry : entries) {
    const std::uint64_t key = std::atomic_ref(entry.key).load();
    if (key == 0 || ((key & 1) != 0) != is_on_device) continue;
    if (routine != nullptr && key >> 32 != short_address(routine)) continue;
    for (const auto figure : figures) sum.*figure += std::atomic_ref(entry.tally.*figure).load();
  }
  return sum;
}

void Ledger::clear() {
  for (Entry& entry : entries) {
    if (std::atomic_ref(entry.key).load() == 0) continue;
    for (const auto figure : figures) std::atomic_ref(entry.tally.*figure) = 0;
  }
}

}  // namespace ferryblas
