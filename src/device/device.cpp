#include "device/device.h"

#include <algorithm>
#include <bit>

#include "device/driver_scope.h"
#include "device/opencl.h"
#include "device/program_cache.h"

namespace ferryblas::device {

namespace {

// In the words of NVIDIA's, AMD's and Intel's compilers.
bool wants_less_local_memory(const Error& error) {
  const std::string_view log = error.what();
  return is_build_failure(error) &&
         std::ranges::any_of(std::array{"too much shared data", "local memory", "SLM"},
                             [&](const char* words) { return log.find(words) != log.npos; });
}

std::string key_of(Files files, Type type, Index group, const std::string& defines) {
  std::string key = letter(type) + std::to_string(group) + defines;
  for (const auto file : files) key.append(" ").append(file);
  return key;
}

}  // namespace

Device::Device(const Description& description) : description_(description) {
  run_in_driver_scope([&] {
    context_.reset(
        clCreateContext(nullptr, 1, &description.id, nullptr, nullptr, Status("clCreateContext")));
  });
}

Program& Device::program(Files files, Type type, Index group, const std::string& defines) {
  std::unique_lock listing(mutex_);
  Entry& entry = programs_[key_of(files, type, group, defines)];
  listing.unlock();  // a build holds up only those who need its result

  const std::lock_guard building(entry.building);
  if (!entry.program) {
    std::string source(kernel_source("scalar"));
    for (const auto file : files) source += kernel_source(file);
    const std::string language = defines.find("-cl-std") == defines.npos ? "-cl-std=CL1.2" : "";
    std::string options = "-w " + language + " -DPARTS=" + std::to_string(parts(type)) +
                          (is_double(type) ? " -DDOUBLE=1 " : " -DDOUBLE=0 ") +
                          "-DGROUP=" + std::to_string(group) + ' ' + defines;
    if (description_.divides_exactly) options += " -cl-fp32-correctly-rounded-divide-sqrt";
    entry.program =
        std::make_unique<Program>(build_or_load(context(), description_, source, options));
  }
  return *entry.program;
}

// NVIDIA's driver answers 256 items for kernels that it has built for more. Its compiler fits a
// kernel to the group that it requires, or else fails.
bool Device::allows(const Kernel& kernel, Index group) const {
  if (description_.nvidia_architecture > 0) return true;
  const auto ask = [&](cl_kernel_work_group_info key, auto value) {
    check(clGetKernelWorkGroupInfo(kernel.handle.get(), description_.id, key, sizeof value, &value,
                                   nullptr),
          "clGetKernelWorkGroupInfo");
    return static_cast<Index>(value);
  };
  return ask(CL_KERNEL_WORK_GROUP_SIZE, std::size_t{}) >= group &&
         ask(CL_KERNEL_LOCAL_MEM_SIZE, cl_ulong{}) <= description_.local_memory;
}

GroupKernel Device::fitted(Files files, Type type, std::string_view name, Index wanted_group,
                           const std::string& defines) {
  // A CPU runs a group's items one after another, so a large one only wastes its reductions.
  const Index most = std::min(description_.largest_group, description_.is_gpu ? wanted_group : 64);
  for (auto group = static_cast<Index>(std::bit_floor<std::size_t>(std::min(most, wanted_group)));
       group > 0; group /= 2) {
    try {
      Kernel& kernel = program(files, type, group, defines).kernel(name);
      if (allows(kernel, group)) return {kernel, group};
    } catch (const Error& error) {
      if (group == 1 || !wants_less_local_memory(error)) throw;
    }
  }
  throw Error("the kernel " + std::string(name) + " needs more local memory than " +
              description_.name + " has");
}

GroupKernel Device::kernel(Files files, Type type, std::string_view name, Index wanted_group,
                           const std::string& defines) {
  const std::string key = key_of(files, type, wanted_group, defines).append(" ").append(name);
  std::unique_lock listing(mutex_);
  if (const auto found = kernels_.find(key); found != kernels_.end()) return found->second;
  listing.unlock();
  const GroupKernel kernel = fitted(files, type, name, wanted_group, defines);
  listing.lock();
  kernels_.emplace(key, kernel);
  return kernel;
}

}  // namespace ferryblas::device
