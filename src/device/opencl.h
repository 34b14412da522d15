// OpenCL's objects as owning handles, and its statuses as exceptions.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <experimental/source_location>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "ferryblas_error.h"

namespace ferryblas::device {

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

// A release that fails leaves nothing to do and nobody to tell.
struct Release {
  void operator()(cl_context object) const { clReleaseContext(object); }
  void operator()(cl_command_queue object) const { clReleaseCommandQueue(object); }
  void operator()(cl_mem object) const { clReleaseMemObject(object); }
  void operator()(cl_program object) const { clReleaseProgram(object); }
  void operator()(cl_kernel object) const { clReleaseKernel(object); }
  void operator()(cl_event object) const { clReleaseEvent(object); }
};

template <class Object>
using Handle = std::unique_ptr<std::remove_pointer_t<Object>, Release>;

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

}  // namespace ferryblas::device
