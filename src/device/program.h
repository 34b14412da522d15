// Built programs, their kernels, and launches that are ready to be enqueued.
#pragma once

#include <array>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "core/range.h"
#include "device/handle.h"

namespace ferryblas::device {

// The text of src/kernels/<name>.cl.
std::string_view kernel_source(std::string_view name);

struct Kernel {
  std::string name;
  Handle<_cl_kernel*> handle;
  std::mutex launching;  // arguments belong to the kernel until it is enqueued
  std::weak_ptr<Handle<_cl_command_queue*>> last_queue;
  std::array<bool, 2> has_run{};  // on a narrow grid, and on a wide one
};

using Extents = std::array<Index, 2>;

class Launch {
 public:
  Launch() = default;

  // `groups` work-groups of `group` work-items each.
  Launch(Kernel& kernel, Extents groups, Extents group)
      : kernel_(&kernel), groups_(groups), group_(group) {}

  // Appends arguments. A type that is not its own kernel argument overloads `append`.
  template <class... Arguments>
  Launch&& with(const Arguments&... arguments) && {
    (append(*this, arguments), ...);
    return std::move(*this);
  }

  const Kernel& kernel() const { return *kernel_; }

 private:
  friend class Queue;
  static constexpr Index alignment = 16;  // drivers read each argument as its own type

  Index items(int axis) const { return groups_[axis] * group_[axis]; }

  template <class Plain>
  friend void append(Launch& launch, const Plain& value) {
    static_assert(std::is_trivially_copyable_v<Plain> && !std::is_same_v<Plain, bool>);
    constexpr std::size_t size = sizeof(Plain);  // NOLINT(bugprone-sizeof-expression): or a Memory
    launch.arguments_.append(reinterpret_cast<const char*>(&value), size);
    launch.arguments_.resize(round_up(std::ssize(launch.arguments_), alignment));
    launch.sizes_.push_back(size);
  }

  Kernel* kernel_ = nullptr;
  Extents groups_ = {};
  Extents group_ = {};
  std::string arguments_;
  std::vector<std::size_t> sizes_;
};

class Program {
 public:
  explicit Program(Handle<_cl_program*> built) : handle_(std::move(built)) {}

  Kernel& kernel(std::string_view name);

 private:
  Handle<_cl_program*> handle_;
  std::mutex mutex_;
  std::map<std::string, Kernel, std::less<>> kernels_;
};

}  // namespace ferryblas::device
