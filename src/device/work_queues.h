// NVIDIA's driver gives each context eight work queues in the hardware. Making and freeing them is
// most of the time that opening and closing take, and processes do that one after the other.
#pragma once

#include "process/image.h"

namespace ferryblas::device {

// Has the processes that share a card divide the eight among them. Call before the driver starts.
// Only that driver is told: in the environment, the program's own CUDA and its children would be.
void divide_work_queues(const Image& driver);

}  // namespace ferryblas::device
