// OpenCL's objects as the other folders see them: opaque, with an owner that releases them.
#pragma once

#include <memory>
#include <type_traits>

struct _cl_command_queue;
struct _cl_context;
struct _cl_device_id;
struct _cl_event;
struct _cl_kernel;
struct _cl_mem;
struct _cl_platform_id;
struct _cl_program;

namespace ferryblas::device {

// A release that fails leaves nothing to do and nobody to tell.
struct Release {
  void operator()(_cl_command_queue* object) const;
  void operator()(_cl_context* object) const;
  void operator()(_cl_event* object) const;
  void operator()(_cl_kernel* object) const;
  void operator()(_cl_mem* object) const;
  void operator()(_cl_program* object) const;
};

template <class Object>
using Handle = std::unique_ptr<std::remove_pointer_t<Object>, Release>;

// Device memory, and its owner.
using Memory = _cl_mem*;
using Buffer = Handle<Memory>;

}  // namespace ferryblas::device
