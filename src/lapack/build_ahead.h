// Building the device's kernels ahead of the calls that need them.
#pragma once

#include "core/scalar.h"
#include "lapack/kernel_sets.h"

namespace ferryblas::lapack {

// Has them built, by making a small call for each set. Nothing else is sure to take just the
// kernels that a real one will.
void build_kernels(Type type, Kernels wanted);

}  // namespace ferryblas::lapack
