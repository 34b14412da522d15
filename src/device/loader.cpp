// Loading drivers, as an ICD loader does, and finding a tracer that wants to see our calls.
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include "device/drivers.h"
#include "device/opencl.h"
#include "device/work_queues.h"
#include "process/fork.h"
#include "process/image.h"

// The dynamic linker binds these to what the process had when it loaded us, or else to null.
#define DECLARE_WEAK(name) extern "C" [[gnu::weak]] decltype(name) name;
FERRYBLAS_FOR_EACH_OPENCL_CALL(DECLARE_WEAK)
#undef DECLARE_WEAK

namespace ferryblas::device {

constinit cl_icd_dispatch traced_calls{};

namespace {

bool is_tracers(const void* function) {
  if (function == nullptr) return false;
  const ForkDeferred deferred;
  const auto image = Image::holding(function);
  return image && !file_name(image->path()).starts_with("libOpenCL");
}

// The loader joins the global scope, where a tracer looks for the function behind its own.
void send_calls_to_any_tracer() {
  if (!is_traced()) return;
  void* loader = dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_GLOBAL);
  const auto set = [&]<class Function>(Function*& entry, Function* bound, const char* name) {
    if (bound == nullptr && loader != nullptr)
      bound = reinterpret_cast<Function*>(dlsym(loader, name));
    entry = bound;
  };
#define SET(name) set(traced_calls.name, &::name, #name);
  FERRYBLAS_FOR_EACH_OPENCL_CALL(SET)
#undef SET
}

bool is_loaded(const Driver& driver) {
  return dlopen(driver.library.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr;
}

// Empty if the library is missing or is no OpenCL driver.
std::vector<cl_platform_id> platforms_of(const Driver& driver) {
  const bool is_new = !is_loaded(driver);
  void* library = dlopen(driver.library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return {};
  using Find = void* (*)(const char*);
  const auto find = reinterpret_cast<Find>(dlsym(library, "clGetExtensionFunctionAddress"));
  if (find == nullptr) return {};
  if (is_new && driver.is_nvidias())
    divide_work_queues(*Image::holding(reinterpret_cast<const void*>(find)));
  const auto list = reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(find("clIcdGetPlatformIDsKHR"));
  cl_uint count = 0;
  if (list == nullptr || list(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  if (list(count, platforms.data(), nullptr) != CL_SUCCESS) return {};
  return platforms;
}

}  // namespace

bool is_traced() {
  const char* layers = secure_getenv("OPENCL_LAYERS");
  const char* preloaded = secure_getenv("LD_PRELOAD");
  if (layers != nullptr && layers[0] != '\0') return true;
  // Some tracers take the loader's own name.
  if (preloaded != nullptr && std::string_view(preloaded).find("libOpenCL") != std::string::npos)
    return true;
#define ADDRESS(name) reinterpret_cast<const void*>(&::name),
  const void* const bound[] = {FERRYBLAS_FOR_EACH_OPENCL_CALL(ADDRESS)};
#undef ADDRESS
  return std::ranges::any_of(bound, is_tracers);
}

std::vector<cl_platform_id> load_platforms(const Stage& stage) {
  static constinit std::once_flag once;
  std::call_once(once, send_calls_to_any_tracer);
  const bool asks_loader = traced_calls.clGetPlatformIDs != nullptr;
  std::vector<cl_platform_id> platforms;
  if (asks_loader) {
    platforms = listed_ids<cl_platform_id>("clGetPlatformIDs", CL_PLATFORM_NOT_FOUND_KHR,
                                           traced_calls.clGetPlatformIDs);
  }
  for (const Driver& driver : stage.drivers) {
    if (asks_loader && (driver.is_registered || is_loaded(driver))) continue;
    for (auto* platform : platforms_of(driver)) {
      // Two names may lead to one library.
      if (std::ranges::count(platforms, platform) == 0) platforms.push_back(platform);
    }
  }
  return platforms;
}

}  // namespace ferryblas::device
