// Proof that a multiply kernel works on this device. Compilers have got one wrong at full speed.
#pragma once

#include "stream/station.h"

namespace ferryblas::stream {

// Multiplies small whole numbers over several tiles and slices, and compares every bit.
bool multiplies_exactly(Station& station, const Multiplier& multiplier);

}  // namespace ferryblas::stream
