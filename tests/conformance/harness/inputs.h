#pragma once

#include "harness/call.h"

namespace conformance {

// The values of a case's arrays, as its type holds them. They follow from the case alone.
Data inputs_of(const Case& c);

// For a solve: a triangle whose condition grows exponentially with its order, and a right-hand
// side whose solution is nonetheless of modest size.
Data ill_conditioned_inputs(const Case& c);

// The product that undoes a solve: trmm for trsm, tbmv for tbsv.
Case product_for(Case solve);

// The inputs, with NaN in every stored element or part of one that the routine must not read.
Data poisoned(const Case& c, Data inputs);

// Whether every size that the result depends on is positive, the inner dimension aside.
bool has_elements(const Case& c);

}  // namespace conformance
