// What this process knows about its device without asking OpenCL. Takes no lock.
#pragma once

#include <exception>

namespace ferryblas::route {

// Call before anything that may touch OpenCL. False in a forked child of a process that did, where
// the driver's threads are gone and its locks may be held.
bool claim_device();

// The name of the device that was opened first, or null.
const char* device_name();

void note_device_success(bool needs_double);

// For a failure that the host makes good. The first one gets a warning.
void note_device_failure(const char* routine, const std::exception& failure);

// Whether the device has failed several times in a row.
bool is_device_given_up();

}  // namespace ferryblas::route
