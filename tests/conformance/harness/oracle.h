// What a call should yield, in double precision.
#pragma once

#include "harness/call.h"

namespace conformance {

// OpenBLAS is fast, and judges the ordinary calls of levels 2 and 3 where it is allowed to. The
// reference judges the rest, and plain loops stand in for the routines that it lacks.
enum class Oracle : char { openblas, reference };

Data expected_of(Case c, const Data& inputs, Oracle oracle);

// For each output, the sum of the magnitudes of its terms: what rounding errors are relative to.
Data magnitudes_of(const Case& c, const Data& inputs, Oracle oracle);

}  // namespace conformance
