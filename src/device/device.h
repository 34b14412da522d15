// An open device: its context and the programs built for it. Safe from any thread.
#pragma once

#include <initializer_list>

#include "device/catalog.h"
#include "device/program.h"

namespace ferryblas::device {

// Of src/kernels, without their ending.
using Files = std::initializer_list<std::string_view>;

// A kernel whose work-groups are rows of `group` items.
struct GroupKernel {
  Kernel& kernel;
  Index group;

  Launch on(Extents groups) const { return {kernel, groups, {group, 1}}; }
};

class Device {
 public:
  explicit Device(const Description& description);

  const Description& description() const { return description_; }
  _cl_context* context() const { return context_.get(); }

  // The program made of scalar.cl and these files, for elements of `type`, with GROUP defined and
  // `defines` ("-DNAME=value ..."). They may name a later -cl-std. It is built on first need, and
  // lives as long as the device.
  Program& program(Files files, Type type, Index group, const std::string& defines = {});

  // A kernel of such a program. GROUP is the largest power of two up to `wanted_group` that the
  // device, the kernel's registers and its local memory allow, and may be 1.
  GroupKernel kernel(Files files, Type type, std::string_view name, Index wanted_group,
                     const std::string& defines = {});

  // Whether the kernel can be launched in groups of so many items. It asks the driver.
  bool allows(const Kernel& kernel, Index group) const;

 private:
  struct Entry {
    std::mutex building;
    std::unique_ptr<Program> program;
  };

  GroupKernel fitted(Files files, Type type, std::string_view name, Index wanted_group,
                     const std::string& defines);

  const Description& description_;
  Handle<_cl_context*> context_;
  std::mutex mutex_;
  std::map<std::string, Entry> programs_;
  std::map<std::string, GroupKernel> kernels_;
};

}  // namespace ferryblas::device
