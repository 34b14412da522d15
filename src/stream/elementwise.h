// The pipeline of the level-1 updates and omatcopy.
#pragma once

#include "core/operation.h"
#include "stream/layers.h"

namespace ferryblas::stream {

// Records the steps of an update. It is quickest if y is column-major.
template <class T>
void update_elements(Job& job, const Elementwise<T>& update);

// The kernel that multiplies a dense block on the device by a factor.
template <class T>
device::Launch scaling(Job& job, Real<T> factor, const Resident<T>& block);

}  // namespace ferryblas::stream
