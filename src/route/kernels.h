// Building the device's kernels ahead of the calls that need them.
#pragma once

#include "lapack/kernel_sets.h"

namespace ferryblas::route {

using lapack::Kernels;
namespace kernels = lapack::kernels;

// Has them built, by making a small call for each set. Nothing else is sure to take just the
// kernels that a real one will.
void build_kernels(Type type, Kernels wanted);

}  // namespace ferryblas::route
