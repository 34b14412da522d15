// This process's place among the ranks of an MPI job on one machine.
#pragma once

#include <string>

#include "core/scalar.h"

namespace ferryblas {

struct NodeShare {
  Index rank = 0;
  Index ranks = 1;
};

// From the launcher's variables. A process outside a job is the only rank, and has the number of
// its seat.
NodeShare node_share();

// Machines may share a home folder, and keep their files apart by this.
std::string name_of_node();

}  // namespace ferryblas
