#include <thread>

#include "device/opencl.h"
#include "device/program_cache.h"
#include "device/queue.h"
#include "support/catch.h"

namespace ferryblas::device {
namespace {

// Each work-item stores the xorshift of its place after so many turns.
constexpr const char* source = R"(
kernel void churn(global uint* out, int turns) {
  uint x = get_global_id(0) + 1;
  for (int i = 0; i < turns; i++) x ^= x << 13, x ^= x >> 17, x ^= x << 5;
  out[get_global_id(0)] = x;
})";

cl_uint churned(cl_uint x, int turns) {
  for (int i = 0; i < turns; ++i) x ^= x << 13, x ^= x >> 17, x ^= x << 5;
  return x;
}

cl_uint element(const Queue& queue, const Buffer& buffer, Index place) {
  cl_uint value = 0;
  queue.read({buffer.get(), Range{0, 4}.shifted(place * 4)}, &value).wait();
  return value;
}

TEST_CASE("a kernel's widest grid yet may come while narrow ones run") {
  constexpr Index wide = 100'000;
  constexpr cl_int many_turns = 50'000'000;
  const Device device(device::chosen(false));
  Program program(build_or_load(device.context(), device.description(), source, ""));
  const std::array queues{Queue(device), Queue(device), Queue(device)};
  const std::array buffers{queues[0].allocate(4), queues[1].allocate(4),
                           queues[2].allocate(4 * wide)};
  const auto churn = [&](int lane, Index items, cl_int turns) {
    queues[lane].launch(
        Launch(program.kernel("churn"), {items, 1}, {1, 1}).with(buffers[lane].get(), turns));
    queues[lane].flush();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));  // so that it has begun
  };

  churn(0, 1, 0);
  churn(0, 1, many_turns);
  churn(1, 1, many_turns);
  churn(2, wide, 3);
  CHECK(element(queues[2], buffers[2], wide - 1) == churned(wide, 3));
  for (const int lane : {0, 1})
    CHECK(element(queues[lane], buffers[lane], 0) == churned(1, many_turns));
}

}  // namespace
}  // namespace ferryblas::device
