#include "device/device.h"

#include <bit>

#include "device/driver_scope.h"
#include "device/opencl.h"
#include "device/program_cache.h"

namespace ferryblas::device {

Device::Device(const Description& description) : description_(description) {
  const DriverScope scope;
  context_.reset(
      clCreateContext(nullptr, 1, &description.id, nullptr, nullptr, Status("clCreateContext")));
}

Program& Device::program(std::initializer_list<std::string_view> files, Type type,
                         const std::string& defines) {
  std::string key = letter(type) + defines;
  for (const auto file : files) key.append(" ").append(file);
  std::unique_lock listing(mutex_);
  Entry& entry = programs_[key];
  listing.unlock();  // a build holds up only those who need its result

  const std::lock_guard building(entry.building);
  if (!entry.program) {
    std::string source(kernel_source("scalar"));
    for (const auto file : files) source += kernel_source(file);
    std::string options = "-w -cl-std=CL1.2 -DPARTS=" + std::to_string(parts(type)) +
                          (is_double(type) ? " -DDOUBLE=1 " : " -DDOUBLE=0 ") + defines;
    if (description_.divides_exactly) options += " -cl-fp32-correctly-rounded-divide-sqrt";
    entry.program =
        std::make_unique<Program>(build_or_load(context(), description_, source, options));
  }
  return *entry.program;
}

GroupKernel Device::kernel(std::initializer_list<std::string_view> files, Type type,
                           std::string_view name, Index wanted_group, const std::string& defines) {
  // A CPU runs a group's items one after another, so a large one only wastes its reductions.
  const Index most = std::min(description_.largest_group, description_.is_gpu ? wanted_group : 64);
  const auto group = static_cast<Index>(std::bit_floor<std::size_t>(std::min(most, wanted_group)));
  return {program(files, type, "-DGROUP=" + std::to_string(group) + ' ' + defines).kernel(name),
          group};
}

}  // namespace ferryblas::device
