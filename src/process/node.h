// This process's place among the ranks of an MPI job on one machine.
#pragma once

#include <string>

#include "core/scalar.h"

namespace ferryblas {

struct NodeShare {
  Index rank = 0;
  Index ranks = 1;
  Index ranks_sharing_gpus = 1;  // that see the same GPUs as this one
};

// From the launcher's variables. A process that is the only rank, as is every worker of a batch
// script, has the number of its seat.
NodeShare node_share();

// Text that is the same in all processes of a machine that see the same GPUs.
std::string visible_gpus();

// Machines may share a home folder, and keep their files apart by this.
std::string name_of_node();

}  // namespace ferryblas
