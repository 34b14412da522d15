// What this process knows about its device without asking OpenCL. It starts afresh when the
// settings name another device. Takes no lock.
#pragma once

#include <exception>
#include <string>

#include "core/scalar.h"

namespace ferryblas::route {

// Call before anything that may touch OpenCL. False if a parent of this process had claimed it: the
// driver's threads are then gone, and its locks may be held.
bool claim_device();

// The name of the device that was used last, or null.
const char* device_name();

bool is_device_open();

// Whether building the kernels of level 3, or of the other levels, has been paid for.
bool is_warm(Type type, bool level3);
void mark_warm(Type type, bool level3);

void note_device_success(Type type, bool level3);

// For a failure that the host makes good.
void note_device_failure(const char* routine, Type type, const std::exception& failure);

// Whether the device has failed several times in a row in the precision of this type.
bool is_device_given_up(Type type);

// A process gets one warning about its device.
void warn_once(const std::string& consequence, const std::exception& failure);

}  // namespace ferryblas::route
