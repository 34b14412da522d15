#include "device/program.h"

#include "device/opencl.h"

namespace ferryblas::device {

Kernel& Program::kernel(std::string_view name) {
  const std::lock_guard lock(mutex_);
  if (const auto found = kernels_.find(name); found != kernels_.end()) return found->second;
  const std::string key(name);
  Handle<cl_kernel> handle(clCreateKernel(handle_.get(), key.c_str(), Status("clCreateKernel")));
  Kernel& kernel = kernels_[key];
  kernel.name = key;
  kernel.handle = std::move(handle);
  return kernel;
}

}  // namespace ferryblas::device
