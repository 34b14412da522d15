// The kinds of failure that callers can do something about.
#pragma once

#include "ferryblas_error.h"

namespace ferryblas::device {

// The status of an Error for work that does not fit the device.
extern const int out_of_memory;

bool is_out_of_memory(const Error& error);
bool is_build_failure(const Error& error);

}  // namespace ferryblas::device
