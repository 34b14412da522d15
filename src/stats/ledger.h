// What the calls of one process came to, for the counters and the summary. It is plain data, so
// that it can lie in a file where `ferryblas run` finds it however the process ends.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace ferryblas {

// Names a folder of the launcher's. Each process that calls us leaves a file in it: its ledger and
// then its lines about hosts, or else an empty one. It goes by name, because programs close the
// descriptors that they inherit.
inline constexpr const char* witness_variable = "FERRYBLAS_WITNESS_";

// Makes a file in that folder. Returns its descriptor, or -1 if no launcher is watching.
int new_witness_file(std::string& path);

// For a process that calls us, or may, but keeps no ledger there.
void tell_launcher();

template <std::size_t size>
struct FixedText {
  std::array<char, size> letters;

  // What does not fit is cut off.
  void assign(std::string_view text) { letters[text.copy(letters.data(), size - 1)] = '\0'; }
  std::string_view view() const {
    const std::string_view all(letters.data(), size);
    return all.substr(0, all.find('\0'));
  }
};

struct Tally {
  std::int64_t calls;
  std::int64_t nanoseconds;  // of the calling threads, less those of nested calls
  std::int64_t wall;         // the same, divided among the calls that went on at once
  std::int64_t operations;
  std::int64_t estimates;  // calls on the device whose time on the host was estimated
  std::int64_t saved;      // by those, in nanoseconds of wall time

  Tally& operator+=(const Tally& more);
};

// Starts as all zeros. Takes no lock. Several entries may have one key, and then add up.
struct Ledger {
  struct Entry {
    std::uint64_t key;  // 32 bits for the routine, 31 for the reason, and 1 for the device
    FixedText<24> routine;
    FixedText<24> reason;
    Tally tally;

    bool is_on_device() const { return (key & 1) != 0; }
  };

  // Routines and reasons are told apart by the addresses of their names, which must be constants.
  void add(const char* routine, bool is_on_device, const char* reason, const Tally& more);

  // Of all routines if it is null.
  Tally total(const char* routine, bool is_on_device);

  void clear();

  std::int64_t process;
  FixedText<32> program;
  FixedText<96> device;  // empty until one is used
  std::int64_t kernel_launches;
  // Of products: in floating point, from integers, and those of the latter that were done again.
  std::array<std::int64_t, 3> double_operations;
  std::int64_t first_call, last_call;  // when the one began and the other ended, by now()
  std::array<Entry, 4093> entries;     // several times as many as there are routines
};

}  // namespace ferryblas
