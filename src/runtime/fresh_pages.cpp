#include "runtime/fresh_pages.h"

#include <unistd.h>

#include "process/pages.h"

namespace ferryblas::runtime {

void fault_in(Scheduler& scheduler, std::span<std::byte> memory) {
  constexpr Index fewest_bytes = Index{4} << 20;
  if (std::ssize(memory) < fewest_bytes) return;
  const Index page_size = sysconf(_SC_PAGESIZE);
  memory = memory.subspan(-address_of(memory.data()) & (page_size - 1));

  if (!is_untouched(address_of(memory.data()) + std::ssize(memory) / 2)) return;
  scheduler.share_out(
      memory, [](std::byte* start, Range bytes) { populate(bytes.shifted(address_of(start))); });
}

}  // namespace ferryblas::runtime
