// This process's place among the ranks of an MPI job on one machine.
#pragma once

#include "core/scalar.h"

namespace ferryblas {

struct NodeShare {
  Index rank = 0;
  Index ranks = 1;
};

// From the launcher's variables. A process outside a job is rank 0 of 1.
NodeShare node_share();

// The cores that this process may keep busy: those of its affinity mask and its cgroup's quota,
// divided among the ranks that share them.
Index available_cores();

}  // namespace ferryblas
