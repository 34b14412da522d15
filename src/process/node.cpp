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

// Under `srun --gpus-per-task`, each task may see its own card as number 0.
bool has_gpus_of_its_own() {
  return std::getenv("SLURM_GPUS_PER_TASK") != nullptr && ranks_under_slurm() > 1 &&
         std::getenv("OMPI_COMM_WORLD_LOCAL_RANK") == nullptr &&
         std::getenv("MPI_LOCALRANKID") == nullptr;
}

}  // namespace

NodeShare node_share() {
  const Index rank =
      first_number({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}).value_or(0);
  const auto told = first_number({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"});
  const Index ranks = std::max(told.value_or(ranks_under_slurm()), rank + 1);
  return {ranks > 1 ? rank : seat_taken(), ranks, has_gpus_of_its_own() ? 1 : ranks};
}

std::string visible_gpus() {
  std::string text;
  const auto add = [&](const char* variable) {
    const char* value = std::getenv(variable);
    text += value != nullptr ? "\n=" + std::string(value) : "\n";
  };
  for (const char* variable :
       {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",
        "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"}) {
    add(variable);
  }
  if (has_gpus_of_its_own()) add("SLURM_LOCALID");
  return text;
}

std::string name_of_node() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

}  // namespace ferryblas
