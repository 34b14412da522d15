// Using one driver without the ICD loader, which would load them all.
#include <dlfcn.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "device/catalog.h"
#include "device/opencl.h"

namespace ferryblas::device {
namespace {

// Every object of a driver's starts with its table of calls.
const cl_icd_dispatch& table_of(cl_platform_id platform) {
  return **reinterpret_cast<const cl_icd_dispatch* const*>(platform);
}

// In version 2 of cl_khr_icd, a driver's table starts with "OPENCL31", and the loader keeps its
// own.
bool needs_loader(cl_platform_id platform) {
  return reinterpret_cast<std::uintptr_t>(table_of(platform).clGetPlatformIDs) ==
         0x4F50'454E'434C'3331;
}

}  // namespace

bool may_bypass_loader() { return std::getenv("OPENCL_LAYERS") == nullptr; }

std::vector<cl_platform_id> platforms_of_driver(const std::string& path) {
  if (!may_bypass_loader()) return {};
  void* driver = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (driver == nullptr) return {};
  using Find = void* (*)(const char*);
  const auto find = reinterpret_cast<Find>(dlsym(driver, "clGetExtensionFunctionAddress"));
  if (find == nullptr) return {};
  const auto list = reinterpret_cast<decltype(&clGetPlatformIDs)>(find("clIcdGetPlatformIDsKHR"));
  cl_uint count = 0;
  if (list == nullptr || list(0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<cl_platform_id> platforms(count);
  if (list(count, platforms.data(), nullptr) != CL_SUCCESS) return {};
  return std::ranges::any_of(platforms, needs_loader) ? std::vector<cl_platform_id>{} : platforms;
}

const cl_icd_dispatch& calls_for(cl_platform_id platform, bool bypasses_loader) {
  static const cl_icd_dispatch of_loader = [] {
    cl_icd_dispatch calls{};
    calls.clGetPlatformInfo = clGetPlatformInfo;
    calls.clGetDeviceIDs = clGetDeviceIDs;
    calls.clCreateContext = clCreateContext;
    calls.clGetExtensionFunctionAddressForPlatform = clGetExtensionFunctionAddressForPlatform;
    return calls;
  }();
  return bypasses_loader ? table_of(platform) : of_loader;
}

std::string driver_library_of(const Description& device) {
  const std::string extensions = text_info(
      "clGetPlatformInfo", calls_for(device.platform_id, device.bypasses_loader).clGetPlatformInfo,
      device.platform_id, CL_PLATFORM_EXTENSIONS);
  if (extensions.find("cl_khr_icd") == extensions.npos || needs_loader(device.platform_id))
    return {};
  Dl_info place{};
  const auto* code = reinterpret_cast<const void*>(table_of(device.platform_id).clGetDeviceIDs);
  return dladdr(code, &place) != 0 ? place.dli_fname : "";
}

}  // namespace ferryblas::device
