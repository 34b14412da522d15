// Draws cases at random, with a taste for the awkward.
#pragma once

#include "harness/random.h"
#include "harness/routines.h"

namespace conformance {

// Every combination of layout and flags that the entry takes, with all else at its default.
std::vector<Case> flag_combinations(const Entry& entry);

// Fills in all but the flags. Matrices have sizes up to `largest`; level 1 goes up to about its
// square.
Case draw_case(Case c, Random& random, int largest);

// Gives a case with sizes the scalars, strides and values of an everyday call, which has work.
Case draw_ordinary(Case c, Random& random);

}  // namespace conformance
