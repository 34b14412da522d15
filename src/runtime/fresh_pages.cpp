#include "runtime/fresh_pages.h"

#include <sys/mman.h>
#include <unistd.h>

namespace ferryblas::runtime {

void fault_in(Scheduler& scheduler, std::span<std::byte> memory) {
  constexpr Index fewest_bytes = Index{4} << 20;
  if (std::ssize(memory) < fewest_bytes) return;
  const Index page_size = sysconf(_SC_PAGESIZE);
  memory = memory.subspan(-reinterpret_cast<std::intptr_t>(memory.data()) & (page_size - 1));

  unsigned char status = 0;
  std::byte* middle = memory.data() + round_down(std::ssize(memory) / 2, page_size);
  if (mincore(middle, 1, &status) != 0 || (status & 1) != 0) return;
  scheduler.share_out(memory, [](std::byte* start, Range bytes) {
    constexpr int populate_write = 23;  // of Linux 5.14; an older one refuses, at no cost
    madvise(start + bytes.begin, bytes.size(), populate_write);
  });
}

}  // namespace ferryblas::runtime
