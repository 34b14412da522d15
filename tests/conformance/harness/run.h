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

// Whether the settings name a host whose file has this in its name. docs/semantics.md says where
// MKL and BLIS depart from the reference.
bool on_host(std::string_view name);

}  // namespace conformance
