// Opens the device that is to serve, and goes on to the next if that one does not work.
#pragma once

#include "device/device.h"

namespace ferryblas::device {

struct Opened {
  Device& device;
  Index equals;  // as in Selection
};

// The device of choose(), which stays open for good. Where there is another to turn to, a device
// must first run a small kernel, and is rejected with a warning if it cannot.
Opened open(bool needs_double);

// The same for choose_gpu(). Null if there is no GPU that will do.
const Description* open_gpu(bool needs_double);

}  // namespace ferryblas::device
