// Newly allocated memory has no pages yet, and gets them a trap at a time. Addresses here are
// numbers, and nothing changes what the memory holds.
#pragma once

#include <span>

#include "core/range.h"

namespace ferryblas {

inline constexpr Index huge_page = Index{2} << 20;

inline Index address_of(const void* memory) { return reinterpret_cast<Index>(memory); }

// Whether the address is mapped, but has no page.
bool is_untouched(Index address);

// Gives memory its pages. It starts at a page's boundary, and ends with the page of its last byte.
// It costs nothing on a system that does not obey.
void populate(Range addresses);

// New memory, on huge pages if the system has any. A forked child does not get it. Empty if there
// is none to be had.
class HugePages {
 public:
  explicit HugePages(Index bytes);
  ~HugePages();
  HugePages(const HugePages&) = delete;
  HugePages& operator=(const HugePages&) = delete;

  std::span<std::byte> bytes() const { return bytes_; }

 private:
  Range mapping_;
  std::span<std::byte> bytes_;
};

}  // namespace ferryblas
