// FERRYBLAS_LOG=summary: one report from the ledgers of any number of processes.
#pragma once

#include <limits>
#include <map>
#include <string>
#include <vector>

#include "stats/ledger.h"

namespace ferryblas {

class Summary {
 public:
  // `hosts` has a line for each module of the process.
  void add(const Ledger& ledger, std::string_view hosts);

  // For a run of so many nanoseconds. Empty if there is nothing to tell.
  std::string text(std::int64_t wall) const;

 private:
  using Reasons = std::map<std::string, Tally>;

  struct Process {
    std::string program;
    std::string device;
    std::array<Tally, 2> routes{};  // the host first
  };

  std::int64_t per_process(std::int64_t nanoseconds) const;
  std::string rows(std::int64_t wall) const;
  std::string processes() const;
  std::string hosts() const;
  std::string integers() const;

  std::map<std::pair<std::string, bool>, Reasons> rows_;  // by routine, and is_on_device
  std::map<std::int64_t, Process> processes_;
  std::vector<std::string> devices_;
  std::vector<std::string> hosts_;
  std::array<std::int64_t, 3> double_operations_{};
  std::int64_t kernel_launches_ = 0;

  // A process's span lasts from its first call to its last.
  std::int64_t sum_of_spans_ = 0;
  std::int64_t first_call_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t last_call_ = 0;
};

}  // namespace ferryblas
