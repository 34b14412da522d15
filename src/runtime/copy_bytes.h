// memcpy for the pipeline, whose speed it decides up to n = 8192.
#pragma once

#include "core/scalar.h"

namespace ferryblas::runtime {

inline constexpr Index cache_line = 64;
inline constexpr Index page = 4096;

enum class Stores : unsigned char {
  streaming,  // past the caches, so the old contents are never fetched
  cached,     // into the last-level cache, where the link finds them without a visit to memory
};

// Fetches the source `ahead` bytes in advance. The processor's own prefetcher stops at the end of a
// page, and cannot guess the next column.
void copy_bytes(void* to, const void* from, Index bytes, Index ahead, Stores stores);

inline void prefetch(const void* address, Index ahead) {
  __builtin_prefetch(static_cast<const char*>(address) + ahead, 0, 2);
}

// Streaming stores must be followed by this before another thread is told of them.
void finish_stores();

}  // namespace ferryblas::runtime
