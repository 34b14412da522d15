// This process's counters. Its ledger lies in a file if a launcher is waiting for a summary, and
// otherwise in its own memory. Takes no lock.
#pragma once

#include "stats/ledger.h"
#include "stats/routine.h"

namespace ferryblas::stats {

struct Counts {
  std::uint64_t calls = 0;
  std::uint64_t nanoseconds = 0;
  std::uint64_t operations = 0;
};

// Of all routines if it is null.
Counts counts_of(const Routine* routine, Route route);
void reset_counts();

// Made on first need. With a summary on, a forked child starts its own.
Ledger& own_ledger();
bool has_ledger();

// For the summary's heading. The name is null while no device is open.
void note_device(const char* name, std::uint64_t kernel_launches);

// Likewise, as the ledger has them.
void note_double_operations(const std::array<std::int64_t, 3>& operations);

// Leaves the summary to the launcher, or prints it if there is none. `hosts` has a line for each
// module.
void close_ledger(const std::string& hosts);

}  // namespace ferryblas::stats
