// Stands in front of libOpenCL, so that a test can watch, hold up or fail each call of ferryblas.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#pragma GCC visibility push(default)
namespace shim {

inline constexpr int out_of_resources = -5;  // as OpenCL numbers it

// Gets the name of a call before it is made, and returns the status to fail it with, or 0.
//
// A hook is also asked about "the command of clEnqueueReadBuffer" and its like. Failing that drops
// the command, and ends its event in error. It is not asked about polls of a running command, nor
// about a kernel's arguments after the first.
using Hook = std::function<int(std::string_view call)>;

// The hook is in force while this lives.
class Intercept {
 public:
  explicit Intercept(Hook hook);
  ~Intercept();
  Intercept(const Intercept&) = delete;
  Intercept& operator=(const Intercept&) = delete;

 private:
  Hook hook_;
};

// What has been created and not yet released.
std::int64_t live_objects();
std::int64_t device_bytes();
std::int64_t pinned_bytes();

// As if another process held the rest of the device. As with real drivers, a buffer too many is
// created, and its first use fails.
void leave_free(std::int64_t bytes, int status = -4);
std::int64_t refused_allocations();

// Call these before the device is opened.
void list_platforms_twice();
void pass_for_a_gpu();

}  // namespace shim
#pragma GCC visibility pop
