// Makes one call of the library under test, on guarded arrays.
#pragma once

#include "harness/call.h"

namespace conformance {

// Calls the subject's function, or `stand_in`, and returns the outputs. Throws if that wrote
// outside its elements, or took another route than the mode asks for. If it faults, the case is
// printed before the process ends. Calls from several threads take turns.
Data run(const Case& c, const Data& inputs, void* stand_in = nullptr);

bool on_device();
bool on_openblas();

}  // namespace conformance
