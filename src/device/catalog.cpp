#include "device/catalog.h"

#include "core/fork.h"
#include "core/text.h"
#include "device/driver_scope.h"
#include "device/opencl.h"

#include <CL/cl_ext.h>

#include <cstdio>

namespace ferryblas::device {
namespace {

template <class Value>
Index number(cl_device_id id, cl_device_info key) {
  Value value{};
  check(clGetDeviceInfo(id, key, sizeof value, &value, nullptr), "clGetDeviceInfo");
  return static_cast<Index>(value);
}

Description describe(cl_platform_id platform, cl_device_id id) {
  const auto text = [&](cl_device_info key) {
    return std::string(trimmed(text_info("clGetDeviceInfo", clGetDeviceInfo, id, key)));
  };
  const auto offers = [extensions = text(CL_DEVICE_EXTENSIONS)](const char* extension) {
    return extensions.find(extension) != std::string::npos;
  };
  const bool is_gpu =
      (number<cl_device_type>(id, CL_DEVICE_TYPE) & ~CL_DEVICE_TYPE_DEFAULT) != CL_DEVICE_TYPE_CPU;
  const Index float_features = number<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG);
  Description device{
      .id = id,
      .platform = text_info("clGetPlatformInfo", clGetPlatformInfo, platform, CL_PLATFORM_NAME),
      .name = text(CL_DEVICE_NAME),
      .driver = text(CL_DRIVER_VERSION),
      .is_gpu = is_gpu,
      .shares_host_memory = !is_gpu || number<cl_bool>(id, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0,
      .has_double = offers("cl_khr_fp64"),
      .divides_exactly = (float_features & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
      .memory = number<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE),
      .largest_buffer = number<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .local_memory = number<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE),
      .compute_units = number<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS),
      .megahertz = number<cl_uint>(id, CL_DEVICE_MAX_CLOCK_FREQUENCY),
      .largest_group = number<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE),
      .float_vector_width = number<cl_uint>(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT)};
  if (offers("cl_nv_device_attribute_query")) {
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

// A platform or a device that fails is left out, unless no other is left.
std::vector<Description> survey() {
  const DriverScope scope;
  const ForkDeferred while_drivers_load;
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
       ids<cl_platform_id>("clGetPlatformIDs", CL_PLATFORM_NOT_FOUND_KHR, clGetPlatformIDs)) {
    attempt([&] {
      for (auto* id : ids<cl_device_id>("clGetDeviceIDs", CL_DEVICE_NOT_FOUND, clGetDeviceIDs,
                                        platform, CL_DEVICE_TYPE_ALL)) {
        attempt([&] { devices.push_back(describe(platform, id)); });
      }
    });
  }
  if (failure && devices.empty()) throw Error(*failure);
  if (failure) {
    std::fprintf(stderr, "ferryblas: warning: an OpenCL device is left out: %s\n", failure->what());
  }
  return devices;
}

}  // namespace

const std::vector<Description>& catalog() {
  static const auto& devices = *new std::vector(survey());
  return devices;
}

}  // namespace ferryblas::device
