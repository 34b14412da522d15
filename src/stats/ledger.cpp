#include "stats/ledger.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <functional>

namespace ferryblas {
namespace {

constexpr std::array figures{&Tally::calls, &Tally::nanoseconds, &Tally::operations,
                             &Tally::estimates, &Tally::saved};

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

void Ledger::add(std::string_view routine, bool is_on_device, std::string_view reason,
                 const Tally& more) {
  const std::hash<std::string_view> hash;
  const std::uint64_t key = (31 * hash(routine) + hash(reason)) << 2 | (is_on_device ? 3 : 1);
  for (std::size_t probe = 0; probe < entries.size(); ++probe) {
    Entry& entry = entries[(key + probe) % entries.size()];
    std::uint64_t found = std::atomic_ref(entry.key).load();
    if (found == 0 && std::atomic_ref(entry.key).compare_exchange_strong(found, key)) {
      entry.routine.assign(routine);
      entry.reason.assign(reason);
      entry.is_on_device = is_on_device;
    } else if (found != key) {
      continue;
    }
    for (const auto figure : figures) {
      if (more.*figure != 0) std::atomic_ref(entry.tally.*figure) += more.*figure;
    }
    return;
  }
}

void Ledger::clear() {
  for (Entry& entry : entries) {
    for (const auto figure : figures) std::atomic_ref(entry.tally.*figure) = 0;
  }
}

}  // namespace ferryblas
