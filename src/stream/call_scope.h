// What surrounds every use of the device.
#pragma once

#include "device/visit.h"

namespace ferryblas::stream {

using CallScope = device::Visit;

}  // namespace ferryblas::stream
