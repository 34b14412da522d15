#include "device/opening.h"

#include <cstdio>
#include <numeric>

#include "device/driver_use.h"
#include "device/failure.h"
#include "device/queue.h"

namespace ferryblas::device {
namespace {

constinit std::mutex open_devices_mutex;

std::map<_cl_device_id*, std::unique_ptr<Device>>& open_devices() {
  static auto& devices = *new std::map<_cl_device_id*, std::unique_ptr<Device>>;
  return devices;
}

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
std::unique_ptr<Device> open_and_probe(const Selection& selection) {
  const Description& description = *selection.device;
  try {
    auto device = std::make_unique<Device>(description);
    if (selection.has_rival) probe(*device);
    return device;
  } catch (const Unavailable&) {
    throw;
  } catch (const Error& error) {
    if (!selection.has_rival || is_shortage(error.status())) throw;
    const std::string_view message = error.what();
    const std::string flaw =
        "its first check failed: " + std::string(message.substr(0, message.find('\n')));
    std::fprintf(stderr, "ferryblas: warning: %s is passed over: %s\n", description.name.c_str(),
                 flaw.c_str());
    reject(description, flaw);
    return nullptr;
  }
}

// Asks `select` again after each rejection.
template <class Select>
std::optional<Opened> open_selected(Select select) {
  const DriverUse use;
  const std::lock_guard lock(open_devices_mutex);
  while (const std::optional<Selection> selection = select()) {
    std::unique_ptr<Device>& device = open_devices()[selection->device->id];
    if (!device) device = open_and_probe(*selection);
    if (device) return Opened{*device, selection->equals};
  }
  return std::nullopt;
}

}  // namespace

Opened open(bool needs_double) {
  return *open_selected([&] { return choose(needs_double); });
}

const Description* open_gpu(bool needs_double) {
  const auto opened = open_selected([&] { return choose_gpu(needs_double); });
  return opened ? &opened->device.description() : nullptr;
}

}  // namespace ferryblas::device
