// Which kernels some process has built for a GPU, so that they are in the program cache. Asking the
// cache itself would take an open device.
#pragma once

#include "route/kernels.h"

namespace ferryblas::route {

Kernels kernels_on_disk(Type type);
void note_on_disk(Type type, Kernels built);

}  // namespace ferryblas::route
