#include "device/catalog.h"

#include "core/text.h"
#include "device/driver_scope.h"
#include "device/headroom.h"
#include "device/opencl.h"

#include <CL/cl_ext.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <mutex>

namespace ferryblas::device {
namespace {

template <class Value>
Value info(cl_device_id id, cl_device_info key) {
  Value value{};
  check(clGetDeviceInfo(id, key, sizeof value, &value, nullptr), "clGetDeviceInfo");
  return value;
}

template <class Value>
Index number(cl_device_id id, cl_device_info key) {
  return static_cast<Index>(info<Value>(id, key));
}

std::string text(cl_device_id id, cl_device_info key) {
  return std::string(trimmed(text_info("clGetDeviceInfo", clGetDeviceInfo, id, key)));
}

bool has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

// AMD's drivers have a query of their own, and not the standard one.
std::string slot_of(cl_device_id id, std::string_view extensions) {
  constexpr cl_device_info pci_bus_info = 0x410F;
  constexpr cl_device_info amd_topology = 0x4037;
  if (has(extensions, "cl_khr_pci_bus_info")) {
    const auto [domain, bus, device, function] = info<std::array<cl_uint, 4>>(id, pci_bus_info);
    return std::to_string(bus) + ':' + std::to_string(device);
  }
  std::array<cl_uchar, 24> topology{};
  if (has(extensions, "cl_amd_device_attribute_query") &&
      clGetDeviceInfo(id, amd_topology, sizeof topology, &topology, nullptr) == CL_SUCCESS) {
    return std::to_string(topology[21]) + ':' + std::to_string(topology[22]);
  }
  return {};
}

std::string flaw_of(const Description& device, std::string_view extensions) {
  const std::string version = text(device.id, CL_DEVICE_VERSION).substr(0, 10);
  if (version < "OpenCL 1.2") return "it has " + version + ", and ferryblas needs 1.2";
  if (has(lower_case(device.name), "emulation")) return "it is an emulator";
  if (!info<cl_bool>(device.id, CL_DEVICE_AVAILABLE)) return "it is not available";
  if (!info<cl_bool>(device.id, CL_DEVICE_COMPILER_AVAILABLE)) return "it has no compiler";
  if (text(device.id, CL_DEVICE_PROFILE) != "FULL_PROFILE" && !has(extensions, "cles_khr_int64")) {
    return "it has no 64-bit integers";
  }
  return {};
}

Description describe(cl_platform_id platform, cl_device_id id) {
  const std::string extensions = text(id, CL_DEVICE_EXTENSIONS);
  const auto longest_row = info<std::array<std::size_t, 8>>(id, CL_DEVICE_MAX_WORK_ITEM_SIZES)[0];
  const bool is_gpu =
      (number<cl_device_type>(id, CL_DEVICE_TYPE) & ~CL_DEVICE_TYPE_DEFAULT) != CL_DEVICE_TYPE_CPU;
  const Index float_features = number<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG);
  Description device{
      .id = id,
      .platform = text_info("clGetPlatformInfo", clGetPlatformInfo, platform, CL_PLATFORM_NAME),
      .name = text(id, CL_DEVICE_NAME),
      .driver = text(id, CL_DRIVER_VERSION),
      .vendor = info<Vendor>(id, CL_DEVICE_VENDOR_ID),
      .slot = slot_of(id, extensions),
      .is_gpu = is_gpu,
      .shares_host_memory = !is_gpu || number<cl_bool>(id, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0,
      .has_double = has(extensions, "cl_khr_fp64"),
      .has_integer_dot = has(extensions, "cl_khr_integer_dot_product"),
      .divides_exactly = (float_features & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
      .flushes_subnormals = (float_features & CL_FP_DENORM) == 0,
      .memory = number<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE),
      .largest_buffer = number<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .local_memory = number<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE),
      .compute_units = number<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS),
      .megahertz = number<cl_uint>(id, CL_DEVICE_MAX_CLOCK_FREQUENCY),
      .largest_group =
          std::min<Index>(number<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE), longest_row),
      .float_vector_width = number<cl_uint>(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT),
      .platform_id = platform,
      .pins_our_memory = has(extensions, "cl_nv_create_buffer")};
  device.flaw = flaw_of(device, extensions);
  if (has(extensions, "cl_nv_device_attribute_query")) {
    device.nvidia_architecture =
        static_cast<int>(10 * number<cl_uint>(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                         number<cl_uint>(id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
  }
  return device;
}

// What a stage's drivers offer. A platform or a device that fails is left out.
struct Listing {
  std::vector<Description> devices;
  std::optional<Error> failure;
};

Listing list_devices(const Stage& stage) {
  require_headroom(stage);
  Listing listing;
  const auto attempt = [&](auto step) {
    try {
      step();
    } catch (const Error& error) {
      listing.failure = error;
    }
  };
  for (auto* platform : load_platforms(stage)) {
    attempt([&] {
      for (auto* id : listed_ids<cl_device_id>("clGetDeviceIDs", CL_DEVICE_NOT_FOUND,
                                               clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
        attempt([&] { listing.devices.push_back(describe(platform, id)); });
      }
    });
  }
  return listing;
}

// It only grows, and within its first capacity, so readers need no lock.
class Catalog {
 public:
  Catalog() : ends_(stages().size() + 1) { devices_.reserve(most_devices); }

  std::span<const Description> of_stages(std::size_t count) {
    if (loaded_stages_ < count) load(count);
    return {devices_.data(), ends_[count]};
  }

 private:
  static constexpr std::size_t most_devices = 256;

  // If there is a failure and no device, it throws, and the next call asks the drivers again.
  void load(std::size_t count) {
    require_safe_moment();
    const std::lock_guard lock(mutex_);
    std::optional<Error> failure;
    for (std::size_t stage = loaded_stages_; stage < count; ++stage) {
      Listing listing = in_driver_scope([&] { return list_devices(stages()[stage]); });
      for (Description& device : listing.devices) {
        if (devices_.size() < most_devices) devices_.push_back(std::move(device));
      }
      ends_[stage + 1] = devices_.size();
      if (listing.failure) failure = listing.failure;
      if (!failure || !devices_.empty()) loaded_stages_ = stage + 1;
    }
    if (!failure) return;
    if (devices_.empty()) throw Error(*failure);
    std::fprintf(stderr, "ferryblas: warning: an OpenCL device is left out: %s\n", failure->what());
  }

  std::mutex mutex_;
  std::vector<Description> devices_;
  std::vector<std::size_t> ends_;  // ends_[n] devices belong to the first n stages
  std::atomic<std::size_t> loaded_stages_{0};
};

}  // namespace

bool Description::is_data_centre_gpu() const {
  for (const int architecture : {60, 70, 80, 90, 100}) {
    if (nvidia_architecture == architecture) return true;
  }
  for (const char* family : {"gfx906", "gfx908", "gfx90a", "gfx94", "gfx95"}) {
    if (name.starts_with(family)) return true;
  }
  return has(name, "Data Center GPU Max") || has(name, "Instinct");
}

std::span<const Stage> stages() {
  static const auto& all = *new std::vector(driver_stages());
  return all;
}

std::span<const Description> catalog_of_stages(std::size_t count) {
  static Catalog& all = *new Catalog;
  return all.of_stages(count);
}

std::span<const Description> catalog() { return catalog_of_stages(stages().size()); }

}  // namespace ferryblas::device
