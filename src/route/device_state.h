// What this process knows about its device without asking OpenCL. It starts afresh when the
// settings name another device. Takes no lock.
#pragma once

#include <exception>
#include <string>

#include "route/kernels.h"

namespace ferryblas::route {

// Call before anything that may touch OpenCL. False if a parent of this process had claimed it: the
// driver's threads are then gone, and its locks may be held.
bool claim_device();

// The name of the device that was used last, or null.
const char* device_name();

bool is_device_open();

// The kernels whose building has been paid for in this process.
Kernels warm_kernels(Type type);

// From now on, a call builds the kernels that it needs.
void assume_warm(Type type);

void note_device_success(Type type, Kernels used);

// For a failure that the host makes good.
void note_device_failure(const char* routine, Type type, const std::exception& failure);

// Whether the device has failed several times in a row in the precision of this type.
bool is_device_given_up(Type type);

// A process gets one warning about its device.
void warn_once(const std::string& consequence, const std::exception& failure);

}  // namespace ferryblas::route
