// An open device: its context and the programs built for it. Safe from any thread.
#pragma once

#include <initializer_list>

#include "device/catalog.h"
#include "device/program.h"

namespace ferryblas::device {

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

  // The program made of scalar.cl and these files of src/kernels, for elements of `type`, with
  // `defines` ("-DNAME=value ..."). It is built on first need, and lives as long as the device.
  Program& program(std::initializer_list<std::string_view> files, Type type,
                   const std::string& defines = {});

  // A kernel of such a program, built with GROUP defined as a power of two: `wanted_group`, or as
  // many items as the device allows.
  GroupKernel kernel(std::initializer_list<std::string_view> files, Type type,
                     std::string_view name, Index wanted_group, const std::string& defines = {});

 private:
  struct Entry {
    std::mutex building;
    std::unique_ptr<Program> program;
  };

  const Description& description_;
  Handle<_cl_context*> context_;
  std::mutex mutex_;
  std::map<std::string, Entry> programs_;
};

}  // namespace ferryblas::device
