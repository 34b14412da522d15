// The kinds of failure that callers can do something about.
#pragma once

#include "ferryblas_error.h"

namespace ferryblas::device {

// The status of an Error for work that does not fit the device.
extern const int out_of_memory;

// An allocation has failed for want of room, whichever status the driver has for that.
class OutOfMemory : public Error {
 public:
  explicit OutOfMemory(const Error& cause) : Error(cause) {}
};

// Whether the status is one of those. From another call it may mean anything.
bool is_shortage(int status);

bool is_out_of_memory(const Error& error);
bool is_build_failure(const Error& error);

}  // namespace ferryblas::device
