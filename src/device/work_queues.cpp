#include "device/work_queues.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

#include "device/drivers.h"
#include "process/node.h"
#include "process/seats.h"

namespace ferryblas::device {
namespace {

constexpr Index usual_queues = 8;

constinit std::array<char, 2> our_share{};  // as text

// The user's own setting comes first.
char* getenv_for_driver(const char* name) {
  char* value = std::getenv(name);
  const bool is_ours = value == nullptr && std::string_view(name) == "CUDA_DEVICE_MAX_CONNECTIONS";
  return is_ours ? our_share.data() : value;
}

}  // namespace

void divide_work_queues(const Image& driver) {
  const Index processes = std::max(count_seats(), node_share().ranks_sharing_gpus);
  const Index share = usual_queues * std::max<Index>(count_nvidia_cards(), 1) / processes;
  if (share >= usual_queues) return;
  our_share[0] = static_cast<char>('0' + std::max<Index>(share, 1));
  driver.for_each_slot([&](const Slot& slot) {
    if (std::string_view(slot.symbol) != "getenv") return;
    void* held = std::atomic_ref(*slot.address).load();
    driver.exchange(slot.address, held, reinterpret_cast<void*>(&getenv_for_driver));
  });
}

}  // namespace ferryblas::device
