// OpenCL's calls, and its statuses as exceptions. Only this folder's sources include it.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_icd.h>

#include <experimental/source_location>
#include <string>
#include <string_view>
#include <vector>

#include "device/failure.h"
#include "device/handle.h"

#define FERRYBLAS_FOR_EACH_OPENCL_CALL(X)     \
  X(clGetPlatformIDs)                         \
  X(clGetPlatformInfo)                        \
  X(clGetDeviceIDs)                           \
  X(clGetDeviceInfo)                          \
  X(clGetExtensionFunctionAddressForPlatform) \
  X(clCreateContext)                          \
  X(clReleaseContext)                         \
  X(clCreateCommandQueue)                     \
  X(clReleaseCommandQueue)                    \
  X(clFlush)                                  \
  X(clFinish)                                 \
  X(clCreateBuffer)                           \
  X(clReleaseMemObject)                       \
  X(clCreateProgramWithSource)                \
  X(clCreateProgramWithBinary)                \
  X(clBuildProgram)                           \
  X(clGetProgramInfo)                         \
  X(clGetProgramBuildInfo)                    \
  X(clReleaseProgram)                         \
  X(clCreateKernel)                           \
  X(clSetKernelArg)                           \
  X(clGetKernelWorkGroupInfo)                 \
  X(clReleaseKernel)                          \
  X(clEnqueueReadBuffer)                      \
  X(clEnqueueReadBufferRect)                  \
  X(clEnqueueWriteBuffer)                     \
  X(clEnqueueWriteBufferRect)                 \
  X(clEnqueueMapBuffer)                       \
  X(clEnqueueUnmapMemObject)                  \
  X(clEnqueueNDRangeKernel)                   \
  X(clWaitForEvents)                          \
  X(clGetEventInfo)                           \
  X(clGetEventProfilingInfo)                  \
  X(clReleaseEvent)

namespace ferryblas::device {

struct Stage;

// Clang before 16 cannot parse libstdc++'s std::source_location.
using Where = std::experimental::source_location;

[[noreturn]] void fail(cl_int status, std::string_view call, std::string_view log = {},
                       Where where = Where::current());

inline void check(cl_int status, std::string_view call, Where where = Where::current()) {
  if (status != CL_SUCCESS) fail(status, call, {}, where);
}

// The status that a clCreate* call writes, checked at the end of the statement that made the call:
//   clCreateBuffer(context, flags, size, nullptr, Status("clCreateBuffer"))
class Status {
 public:
  explicit Status(std::string_view call, Where where = Where::current())
      : call_(call), where_(where) {}
  ~Status() noexcept(false) { check(status_, call_, where_); }
  Status(const Status&) = delete;
  Status& operator=(const Status&) = delete;
  operator cl_int*() { return &status_; }  // NOLINT(google-explicit-constructor)

 private:
  cl_int status_ = CL_SUCCESS;
  std::string_view call_;
  Where where_;
};

// The answer of a clGet*Info call that returns text. `keys` are its leading arguments.
template <class Query, class... Keys>
std::string text_info(std::string_view call, Query query, Keys... keys) {
  std::size_t size = 0;
  check(query(keys..., 0, nullptr, &size), call);
  std::string text(size + 1, '\0');
  check(query(keys..., size, text.data(), nullptr), call);
  text.resize(text.find('\0'));
  return text;
}

// The objects that a clGet*IDs call lists; `none` is its status for an empty list.
template <class Id, class List, class... Keys>
std::vector<Id> listed_ids(std::string_view call, cl_int none, List list, Keys... keys) {
  cl_uint count = 0;
  const cl_int status = list(keys..., 0, nullptr, &count);
  if (status == none) return {};
  check(status, call);
  std::vector<Id> found(count);
  if (count > 0) check(list(keys..., count, found.data(), nullptr), call);
  return found;
}

// Whether a library or a layer stands in front of the ICD loader, to see every call.
bool is_traced();

// Loads the stage's drivers. Under a tracer the system's loader does, for those that it knows.
std::vector<cl_platform_id> load_platforms(const Stage& stage);

// The tracer's functions, and the loader's where it has none. All null if there is no tracer.
extern cl_icd_dispatch traced_calls;

// The object that decides which driver takes a call: its first argument, with two exceptions.
inline const void* subject_of(const void* object, auto...) { return object; }
inline const void* subject_of(cl_uint, const cl_event* events) { return events[0]; }
inline const void* subject_of(const cl_context_properties*, cl_uint, const cl_device_id* devices,
                              auto...) {
  return devices[0];
}

template <auto entry>
struct DriverCall;

// Every object of a driver's starts with a pointer to its table of functions.
template <class Result, class... Parameters, Result (*cl_icd_dispatch::*entry)(Parameters...)>
struct DriverCall<entry> {
  const char* name;

  Result operator()(Parameters... arguments) const {
    if (traced_calls.*entry != nullptr) return (traced_calls.*entry)(arguments...);
    const void* subject = subject_of(arguments...);
    if (subject == nullptr) fail(CL_INVALID_VALUE, name);
    return ((*static_cast<const cl_icd_dispatch* const*>(subject))->*entry)(arguments...);
  }
};

// In this namespace, these hide the functions of libOpenCL, which is not linked.
#define DEFINE_CALL(name) inline constexpr DriverCall<&cl_icd_dispatch::name> name{#name};
FERRYBLAS_FOR_EACH_OPENCL_CALL(DEFINE_CALL)
#undef DEFINE_CALL

}  // namespace ferryblas::device
