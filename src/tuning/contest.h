// The choice between the two multiply kernels. A card's architecture does not tell: the H20 is an
// sm_90 with next to no double precision, on which the tensor-core kernel rests.
#pragma once

#include <functional>

#include "tuning/tuning.h"

namespace ferryblas::tuning {

// Real operations a second of one work-group.
using GroupRate = std::function<double(const KernelShape&)>;

// `shape`, which has tensor cores, or its portable kernel if that is clearly faster. The verdict is
// kept in the cache, so that later processes measure nothing.
KernelShape faster_kernel(const device::Description& device, Type type, KernelShape shape,
                          const GroupRate& rate);

}  // namespace ferryblas::tuning
