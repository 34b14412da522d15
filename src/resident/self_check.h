// Compilers have got a multiply kernel wrong at full speed, so one is checked before it is trusted.
#pragma once

#include "resident/multiplier.h"

namespace ferryblas::resident {

// Multiplies whole numbers over several tiles and slices, and compares every bit. It leaves the job
// at rest.
bool multiplies_exactly(Job& job, const Multiplier& multiplier);

}  // namespace ferryblas::resident
