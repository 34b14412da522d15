#pragma once

#include "device/drivers.h"

namespace ferryblas::cli {

using device::nvidia_driver;

}  // namespace ferryblas::cli
