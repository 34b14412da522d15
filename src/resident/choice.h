// Which multiply kernel serves a type. Compilers have got one wrong at full speed, so it is
// checked.
#pragma once

#include "resident/multiplier.h"

namespace ferryblas::resident {

// The tuning's kernel, or a portable one if that fails its check, is slow or cannot run. The first
// call for a type may use the job to find out, and then leaves it at rest.
const Multiplier& multiplier_for(Job& job, Type type);

// The same in a job of its own.
inline const Multiplier& multiplier_for(Context& context, Type type) {
  Job job(context, 0);
  return multiplier_for(job, type);
}

// Multiplies small whole numbers over several tiles and slices, and compares every bit.
bool multiplies_exactly(Job& job, const Multiplier& multiplier);

// Real operations a second of one work-group.
double group_rate(Job& job, const Multiplier& multiplier);

}  // namespace ferryblas::resident
