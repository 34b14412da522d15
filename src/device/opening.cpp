#include "device/opening.h"

#include <cstdio>
#include <numeric>

#include "device/driver_use.h"
#include "device/failure.h"
#include "device/queue.h"

namespace ferryblas::device {
namespace {

void probe(Device& device) {
  const GroupKernel kernel = device.kernel({"probe"}, Type::s, "probe", 64);
  std::vector<float> x(kernel.group);
  std::iota(x.begin(), x.end(), 2);
  const Index bytes = kernel.group * Index{sizeof(float)};

  const Queue queue(device);
  const Buffer buffer = queue.allocate(bytes);
  const Region all{buffer.get(), {0, bytes}};
  queue.write(all, x.data()).wait();
  queue.launch(kernel.on({1, 1}).with(buffer.get())).wait();
  queue.read(all, x.data()).wait();
  for (Index was = kernel.group + 1; const float square : x) {
    if (square != static_cast<float>(was * was)) throw Error("a kernel gave a wrong answer");
    --was;
  }
}

// Null if it has been rejected.
std::unique_ptr<Device> opened(const Choice& choice) {
  const Description& description = catalog()[choice.index];
  try {
    auto device = std::make_unique<Device>(description);
    if (choice.has_rival) probe(*device);
    return device;
  } catch (const Unavailable&) {
    throw;
  } catch (const Error& error) {
    if (!choice.has_rival || is_shortage(error.status())) throw;
    const std::string_view message = error.what();
    const std::string flaw =
        "its first check failed: " + std::string(message.substr(0, message.find('\n')));
    std::fprintf(stderr, "ferryblas: warning: %s is passed over: %s\n", description.name.c_str(),
                 flaw.c_str());
    reject(choice.index, flaw);
    return nullptr;
  }
}

}  // namespace

Opened open(bool needs_double) {
  static constinit std::mutex mutex;
  static auto& devices = *new std::map<_cl_device_id*, std::unique_ptr<Device>>;
  const DriverUse use;
  const std::lock_guard lock(mutex);
  while (true) {
    const Choice choice = choose(needs_double);
    std::unique_ptr<Device>& device = devices[catalog()[choice.index].id];
    if (!device) device = opened(choice);
    if (device) return {*device, choice.equals};
  }
}

}  // namespace ferryblas::device
