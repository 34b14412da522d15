// OpenCL's header, and its statuses as exceptions. Only this folder's sources include it.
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

// Those of one driver, if its library loads and it works without the ICD loader.
std::vector<cl_platform_id> platforms_of_driver(const std::string& path);

// For the calls that take a platform or make a context, on which the loader would load all drivers.
// Other calls it only passes on.
const cl_icd_dispatch& calls_for(cl_platform_id platform, bool bypasses_loader);

}  // namespace ferryblas::device
