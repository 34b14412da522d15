// memcpy for the pipeline, whose speed it decides up to n = 8192.
#pragma once

#include <array>

#include "core/scalar.h"

namespace ferryblas::runtime {

inline constexpr Index cache_line = 64;
inline constexpr Index page = 4096;

enum class Stores : unsigned char {
  streaming,  // past the caches, so the old contents are never fetched
  cached,     // into the last-level cache, where the link finds them without a visit to memory
};

inline void prefetch(const void* address, Index ahead) {
  __builtin_prefetch(static_cast<const char*>(address) + ahead, 0, 2);
}

// Copies runs of bytes, in any order. All are there, for other threads too, when it is destroyed.
class Copier {
 public:
  explicit Copier(Stores stores) : stores_(stores) {}
  ~Copier();
  Copier(const Copier&) = delete;
  Copier& operator=(const Copier&) = delete;

  // The source that is wanted next lies `ahead` bytes on. A processor cannot guess the next column.
  void copy(void* to, const void* from, Index bytes, Index ahead);

 private:
  // Whole cache lines of the target, and at most a page.
  struct Strand {
    char* to;
    const char* from;
    Index bytes;
  };

  void weave();

  Stores stores_;
  std::array<Strand, 8> strands_{};
  std::size_t gathered_ = 0;
};

}  // namespace ferryblas::runtime
