#include "support/shim.h"

#define CL_TARGET_OPENCL_VERSION 120
#pragma GCC visibility push(default)
#include <CL/cl.h>
#pragma GCC visibility pop
#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <limits>
#include <string>

// The function of the same name in libOpenCL.
#define REAL(name)                                                                        \
  [] {                                                                                    \
    static auto* const real = reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name)); \
    return real;                                                                          \
  }()

namespace {

// Relaxed, since ordering the threads that pass through here would hide races from the sanitizer.
template <class T>
struct Shared {
  std::atomic<T> value{};
  T get() const { return value.load(std::memory_order_relaxed); }
  void set(T to) { value.store(to, std::memory_order_relaxed); }
  void add(T amount) { value.fetch_add(amount, std::memory_order_relaxed); }
};

std::atomic<const shim::Hook*> hook_in_force;
Shared<std::int64_t> objects, on_device, pinned, refusals;
Shared<std::int64_t> free_memory{std::numeric_limits<std::int64_t>::max()};
Shared<cl_event> failed_event;
Shared<cl_int> failed_with, refused_with;
Shared<bool> lists_twice, is_gpu;

cl_int ask(std::string_view call) {
  const shim::Hook* hook = hook_in_force;
  return hook != nullptr ? (*hook)(call) : CL_SUCCESS;
}

template <class Real, class... Arguments>
cl_int pass(const char* call, Real real, Arguments... arguments) {
  const cl_int status = ask(call);
  return status != CL_SUCCESS ? status : real(arguments...);
}

template <class Real, class... Arguments>
auto create(const char* call, cl_int* status, Real real, Arguments... arguments) {
  *status = ask(call);
  auto object = *status == CL_SUCCESS ? real(arguments..., status) : nullptr;
  if (object != nullptr) objects.add(1);
  return object;
}

template <class Real, class Object>
cl_int release(Real real, Object object) {
  objects.add(-1);
  return real(object);
}

template <class Real, class... Arguments>
cl_int enqueue(const char* call, cl_uint count, const cl_event* after, cl_event* event, Real real,
               cl_command_queue queue, Arguments... arguments) {
  if (const cl_int status = ask(call)) return status;
  if (event == nullptr) return real(queue, arguments..., count, after, event);
  const cl_int end = ask(std::string("the command of ") + call);
  const cl_int status = end == CL_SUCCESS ? real(queue, arguments..., count, after, event)
                                          : clEnqueueMarkerWithWaitList(queue, count, after, event);
  if (status != CL_SUCCESS) return status;
  objects.add(1);
  if (end != CL_SUCCESS) {
    failed_with.set(end);
    failed_event.set(*event);
  }
  return status;
}

void count_buffer(cl_mem buffer, int sign) {
  std::size_t size = 0;
  cl_mem_flags flags = 0;
  clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, nullptr);
  clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, nullptr);
  ((flags & CL_MEM_ALLOC_HOST_PTR) != 0 ? pinned : on_device).add(sign * std::int64_t(size));
}

}  // namespace

namespace shim {

Intercept::Intercept(Hook hook) : hook_(std::move(hook)) { hook_in_force = &hook_; }
Intercept::~Intercept() { hook_in_force = nullptr; }

std::int64_t live_objects() { return objects.get(); }
std::int64_t device_bytes() { return on_device.get(); }
std::int64_t pinned_bytes() { return pinned.get(); }
void leave_free(std::int64_t bytes, int status) {
  free_memory.set(bytes);
  refused_with.set(status);
}
std::int64_t refused_allocations() { return refusals.get(); }
void list_platforms_twice() { lists_twice.set(true); }
void pass_for_a_gpu() { is_gpu.set(true); }

}  // namespace shim

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define PASS(name, ...) pass(#name, REAL(name), __VA_ARGS__)
#define CREATE(name, ...) create(#name, status, REAL(name), __VA_ARGS__)
#define ENQUEUE(name, ...) enqueue(#name, count, after, event, REAL(name), __VA_ARGS__)

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  const cl_int status = PASS(clGetPlatformIDs, room, platforms, count);
  if (status != CL_SUCCESS || !lists_twice.get()) return status;
  if (platforms != nullptr) std::copy_n(platforms, room / 2, platforms + room / 2);
  if (count != nullptr) *count *= 2;
  return status;
}

cl_int clGetPlatformInfo(cl_platform_id id, cl_uint key, size_t room, void* to, size_t* size) {
  return PASS(clGetPlatformInfo, id, key, room, to, size);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* ids,
                      cl_uint* count) {
  return PASS(clGetDeviceIDs, platform, type, room, ids, count);
}

cl_int clGetDeviceInfo(cl_device_id id, cl_uint key, size_t room, void* to, size_t* size) {
  const cl_int status = PASS(clGetDeviceInfo, id, key, room, to, size);
  if (key == CL_DEVICE_TYPE && is_gpu.get()) *static_cast<cl_device_type*>(to) = CL_DEVICE_TYPE_GPU;
  return status;
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* ids,
                           void (*notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* status) {
  return CREATE(clCreateContext, properties, count, ids, notify, data);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id id,
                                      cl_command_queue_properties properties, cl_int* status) {
  return CREATE(clCreateCommandQueue, context, id, properties);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                      cl_int* status) {
  cl_mem buffer = CREATE(clCreateBuffer, context, flags, size, host);
  if (buffer != nullptr) count_buffer(buffer, 1);
  return buffer;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* sizes, cl_int* status) {
  return CREATE(clCreateProgramWithSource, context, count, texts, sizes);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* ids,
                                     const size_t* sizes, const unsigned char** binaries,
                                     cl_int* statuses, cl_int* status) {
  return CREATE(clCreateProgramWithBinary, context, count, ids, sizes, binaries, statuses);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* ids,
                      const char* options, void (*notify)(cl_program, void*), void* data) {
  // The compiler itself is to fail, so that there is a log.
  if (ask("the compiler") != CL_SUCCESS) options = "-D__kernel=planted_mistake -Dkernel=__kernel";
  return PASS(clBuildProgram, program, count, ids, options, notify, data);
}

cl_int clGetProgramInfo(cl_program program, cl_uint key, size_t room, void* to, size_t* size) {
  return PASS(clGetProgramInfo, program, key, room, to, size);
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  return CREATE(clCreateKernel, program, name);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint position, size_t size, const void* value) {
  if (position > 0) return REAL(clSetKernelArg)(kernel, position, size, value);
  return PASS(clSetKernelArg, kernel, position, size, value);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem to, cl_bool blocks, size_t offset,
                            size_t size, const void* from, cl_uint count, const cl_event* after,
                            cl_event* event) {
  if (on_device.get() > free_memory.get()) {
    refusals.add(1);
    return refused_with.get();
  }
  return ENQUEUE(clEnqueueWriteBuffer, queue, to, blocks, offset, size, from);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem from, cl_bool blocks, size_t offset,
                           size_t size, void* to, cl_uint count, const cl_event* after,
                           cl_event* event) {
  return ENQUEUE(clEnqueueReadBuffer, queue, from, blocks, offset, size, to);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem to, cl_bool blocks,
                                const size_t* corner, const size_t* origin, const size_t* extents,
                                size_t pitch, size_t slice, size_t host_pitch, size_t host_slice,
                                const void* from, cl_uint count, const cl_event* after,
                                cl_event* event) {
  return ENQUEUE(clEnqueueWriteBufferRect, queue, to, blocks, corner, origin, extents, pitch, slice,
                 host_pitch, host_slice, from);
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem from, cl_bool blocks,
                               const size_t* corner, const size_t* origin, const size_t* extents,
                               size_t pitch, size_t slice, size_t host_pitch, size_t host_slice,
                               void* to, cl_uint count, const cl_event* after, cl_event* event) {
  return ENQUEUE(clEnqueueReadBufferRect, queue, from, blocks, corner, origin, extents, pitch,
                 slice, host_pitch, host_slice, to);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const size_t* offset, const size_t* items, const size_t* group,
                              cl_uint count, const cl_event* after, cl_event* event) {
  return ENQUEUE(clEnqueueNDRangeKernel, queue, kernel, axes, offset, items, group);
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t size, cl_uint count, const cl_event* after,
                         cl_event* event, cl_int* status) {
  *status = ask("clEnqueueMapBuffer");
  if (*status != CL_SUCCESS) return nullptr;
  return REAL(clEnqueueMapBuffer)(queue, buffer, blocks, flags, offset, size, count, after, event,
                                  status);
}

cl_int clFlush(cl_command_queue queue) { return PASS(clFlush, queue); }

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  const cl_int status = PASS(clWaitForEvents, count, events);
  const bool has_failed = std::count(events, events + count, failed_event.get()) > 0;
  return status == CL_SUCCESS && has_failed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : status;
}

cl_int clGetEventInfo(cl_event event, cl_uint key, size_t room, void* to, size_t* size) {
  const cl_int status = REAL(clGetEventInfo)(event, key, room, to, size);
  auto& state = *static_cast<cl_int*>(to);
  if (status != CL_SUCCESS || state != CL_COMPLETE) return status;
  if (event == failed_event.get()) state = failed_with.get();
  return ask("clGetEventInfo");
}

cl_int clReleaseContext(cl_context object) { return release(REAL(clReleaseContext), object); }
cl_int clReleaseProgram(cl_program object) { return release(REAL(clReleaseProgram), object); }
cl_int clReleaseKernel(cl_kernel object) { return release(REAL(clReleaseKernel), object); }

cl_int clReleaseCommandQueue(cl_command_queue object) {
  return release(REAL(clReleaseCommandQueue), object);
}

cl_int clReleaseMemObject(cl_mem object) {
  count_buffer(object, -1);
  return release(REAL(clReleaseMemObject), object);
}

cl_int clReleaseEvent(cl_event object) {
  if (object == failed_event.get()) failed_event.set(nullptr);
  return release(REAL(clReleaseEvent), object);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
