// Long runs of strided copies, on several threads.
//
// NumPy turns a matrix into Fortran's order with one ?copy for each column, which on one thread can
// take longer than the factorization that follows. One such call is too short to wake threads for,
// but a run of them is not.
#pragma once

#include <cstddef>
#include <functional>

#include "host/library.h"

namespace ferryblas::fallback {

// Whether the time of a copy goes into missing the caches, which threads can do side by side.
constexpr bool is_widely_strided(Index n, Index stride_bytes) {
  return n >= 2048 && stride_bytes >= 512 && stride_bytes >= (Index{2} << 20) / n;
}

// From the first element on. Strides are in bytes, and may be negative.
struct StridedCopy {
  const void* from;
  Index from_stride;
  void* to;
  Index to_stride;
  Index count;
  Index element_bytes;
};

// Either calls `by_host`, which is the same copy by that library, or shares it among threads.
void copy_strided(const host::Library& library, const StridedCopy& copy,
                  const std::function<void()>& by_host);

}  // namespace ferryblas::fallback
