#include "core/node.h"

#include <sched.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <initializer_list>
#include <sstream>

#include "core/range.h"
#include "core/text.h"

namespace ferryblas {
namespace {

std::optional<Index> first_number(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    const char* value = std::getenv(variable);
    if (value == nullptr) continue;
    const auto number = parse_number<Index>(trimmed(value));
    if (number && *number >= 0) return number;
  }
  return std::nullopt;
}

// Slurm lists the ranks of all nodes: "4(x2),3" is 4, 4 and 3.
Index ranks_under_slurm() {
  const char* list = std::getenv("SLURM_STEP_TASKS_PER_NODE");
  std::istringstream entries(list != nullptr ? list : "");
  Index nodes_before = first_number({"SLURM_NODEID"}).value_or(0);
  for (std::string entry; std::getline(entries, entry, ',');) {
    int ranks = 1;
    int nodes = 1;
    std::sscanf(entry.c_str(), "%d(x%d)", &ranks, &nodes);
    if (nodes_before < nodes) return ranks;
    nodes_before -= nodes;
  }
  return 1;
}

}  // namespace

NodeShare node_share() {
  const Index rank =
      first_number({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}).value_or(0);
  const auto ranks = first_number({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"});
  return {rank, std::max(ranks.value_or(ranks_under_slurm()), rank + 1)};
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
