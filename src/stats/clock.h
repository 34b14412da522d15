// Times are whole nanoseconds wherever floating point is not allowed.
#pragma once

#include <chrono>

#include "core/scalar.h"

namespace ferryblas {

inline Index now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline double in_seconds(Index nanoseconds) { return 1e-9 * static_cast<double>(nanoseconds); }
inline Index in_nanoseconds(double seconds) { return static_cast<Index>(1e9 * seconds); }

}  // namespace ferryblas
