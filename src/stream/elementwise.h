// The pipeline of the level-1 updates and omatcopy.
#pragma once

#include "core/operation.h"
#include "stream/layers.h"

namespace ferryblas::stream {

// Records the steps of an update. It is quickest if y is column-major.
template <class T>
void update_elements(Job& job, const Elementwise<T>& update);

}  // namespace ferryblas::stream
