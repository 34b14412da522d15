// The exception that ferryblas throws. C++ only; ferryblas.h and cblas.h include it for you.
#pragma once

#include <stdexcept>
#include <string>

namespace ferryblas {

// An OpenCL call failed, or no route can take a call. what() names the routine, the OpenCL call,
// its status and the place in our source, and ends with the log if a build failed.
class __attribute__((visibility("default"))) Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, int status = 0)
      : std::runtime_error(message), status_(status) {}

  // The OpenCL status, or 0 if no OpenCL call is to blame.
  int status() const { return status_; }

 private:
  int status_;
};

}  // namespace ferryblas
