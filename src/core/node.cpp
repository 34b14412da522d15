#include "core/node.h"

#include <sched.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <initializer_list>

#include "core/range.h"
#include "core/text.h"

namespace ferryblas {
namespace {

std::optional<Index> first_number(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    const char* value = std::getenv(variable);
    if (value == nullptr) continue;
    // Slurm writes "4(x2),3" for the ranks on each node.
    const std::string_view text = trimmed(value);
    const auto number = parse_number<Index>(text.substr(0, text.find_first_of("(,")));
    if (number && *number >= 0) return number;
  }
  return std::nullopt;
}

}  // namespace

NodeShare node_share() {
  const Index rank =
      first_number({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}).value_or(0);
  const auto ranks =
      first_number({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "SLURM_STEP_TASKS_PER_NODE"});
  return {rank, std::max(ranks.value_or(1), rank + 1)};
}

Index available_cores() {
  Index on_node = sysconf(_SC_NPROCESSORS_ONLN);
  Index quota = 0;
  Index period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0) {
    on_node = std::min(on_node, ceil_div(quota, period));
  }
  cpu_set_t mask;
  const Index allowed = sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : on_node;
  return std::max<Index>(1, std::min(allowed, on_node / node_share().ranks));
}

}  // namespace ferryblas
