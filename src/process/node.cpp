#include "process/node.h"

#include <sys/utsname.h>

#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <sstream>

#include "core/text.h"
#include "process/seats.h"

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
  const auto rank =
      first_number({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"});
  const auto ranks = first_number({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"});
  return {rank.value_or(seat_taken()),
          std::max(ranks.value_or(ranks_under_slurm()), rank.value_or(0) + 1)};
}

std::string name_of_node() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

}  // namespace ferryblas
