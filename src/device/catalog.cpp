#include "device/catalog.h"

#include "core/settings.h"
#include "core/text.h"
#include "device/driver_scope.h"
#include "device/headroom.h"
#include "device/opencl.h"

#include <CL/cl_ext.h>

#include <array>
#include <atomic>
#include <cstdio>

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

Description describe(cl_platform_id platform, cl_device_id id, bool bypasses_loader) {
  const std::string extensions = text(id, CL_DEVICE_EXTENSIONS);
  const auto longest_row = info<std::array<std::size_t, 8>>(id, CL_DEVICE_MAX_WORK_ITEM_SIZES)[0];
  const bool is_gpu =
      (number<cl_device_type>(id, CL_DEVICE_TYPE) & ~CL_DEVICE_TYPE_DEFAULT) != CL_DEVICE_TYPE_CPU;
  const Index float_features = number<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG);
  Description device{
      .id = id,
      .platform =
          text_info("clGetPlatformInfo", calls_for(platform, bypasses_loader).clGetPlatformInfo,
                    platform, CL_PLATFORM_NAME),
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
      .bypasses_loader = bypasses_loader,
      .pins_our_memory = has(extensions, "cl_nv_create_buffer")};
  device.flaw = flaw_of(device, extensions);
  if (has(extensions, "cl_nv_device_attribute_query")) {
    device.nvidia_architecture =
        static_cast<int>(10 * number<cl_uint>(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                         number<cl_uint>(id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
  }
  return device;
}

// The objects that a clGet*IDs call lists; `none` is its status for an empty list.
template <class Id, class List, class... Keys>
std::vector<Id> ids(std::string_view call, cl_int none, List list, Keys... keys) {
  cl_uint count = 0;
  const cl_int status = list(keys..., 0, nullptr, &count);
  if (status == none) return {};
  check(status, call);
  std::vector<Id> found(count);
  if (count > 0) check(list(keys..., count, found.data(), nullptr), call);
  return found;
}

// Of one driver, or with an empty path of all. A platform or a device that fails is left out,
// unless no other is left.
std::vector<Description> survey(const std::string& driver_library) {
  const bool bypasses_loader = !driver_library.empty();
  require_headroom();
  std::vector<Description> devices;
  std::optional<Error> failure;
  const auto attempt = [&](auto step) {
    try {
      step();
    } catch (const Error& error) {
      failure = error;
    }
  };
  for (auto* platform :
       bypasses_loader
           ? platforms_of_driver(driver_library)
           : ids<cl_platform_id>("clGetPlatformIDs", CL_PLATFORM_NOT_FOUND_KHR, clGetPlatformIDs)) {
    attempt([&] {
      for (auto* id : ids<cl_device_id>("clGetDeviceIDs", CL_DEVICE_NOT_FOUND,
                                        calls_for(platform, bypasses_loader).clGetDeviceIDs,
                                        platform, CL_DEVICE_TYPE_ALL)) {
        attempt([&] { devices.push_back(describe(platform, id, bypasses_loader)); });
      }
    });
  }
  if (failure && bypasses_loader) return {};
  if (failure && devices.empty()) throw Error(*failure);
  if (failure) {
    std::fprintf(stderr, "ferryblas: warning: an OpenCL device is left out: %s\n", failure->what());
  }
  return devices;
}

constinit std::atomic<const std::string*> expected_driver{nullptr};
constinit std::atomic<bool> needs_all_drivers{false};

}  // namespace

const std::vector<Description>& catalog() {
  const std::string* expected = expected_driver;
  if (expected != nullptr && !needs_all_drivers && settings().device.empty()) {
    static const auto& some = *new std::vector(in_driver_scope([&] { return survey(*expected); }));
    const auto serves = [](const Description& d) { return d.is_gpu && d.flaw.empty(); };
    if (std::ranges::any_of(some, serves)) return some;
  }
  needs_all_drivers = true;
  static const auto& all = *new std::vector(in_driver_scope([] { return survey({}); }));
  return all;
}

void expect_gpu_in(const std::string& driver_library) {
  if (expected_driver == nullptr) expected_driver = new std::string(driver_library);
  if (driver_library.empty() || driver_library != *expected_driver) needs_all_drivers = true;
}

}  // namespace ferryblas::device
