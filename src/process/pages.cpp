#include "process/pages.h"

#include <sys/mman.h>
#include <unistd.h>

namespace ferryblas {
namespace {

void* pointer_to(Index address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

bool is_untouched(Index address) {
  unsigned char status = 0;
  return mincore(pointer_to(round_down(address, getpagesize())), 1, &status) == 0 &&
         (status & 1) == 0;
}

void populate(Range addresses) {
  constexpr int populate_write = 23;  // of Linux 5.14
  madvise(pointer_to(addresses.begin), addresses.size(), populate_write);
}

HugePages::HugePages(Index bytes) {
  const Index size = bytes + huge_page;
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return;
  madvise(start, size, MADV_DONTFORK);
  mapping_ = Range{0, size}.shifted(address_of(start));
  madvise(start, size, MADV_HUGEPAGE);
  bytes_ = std::span(static_cast<std::byte*>(start), size)
               .subspan(-mapping_.begin & (huge_page - 1), bytes);
}

HugePages::~HugePages() { munmap(pointer_to(mapping_.begin), mapping_.size()); }

}  // namespace ferryblas
