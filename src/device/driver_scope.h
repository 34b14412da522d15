// Keeps what an OpenCL driver does while it starts or compiles from changing the process.
#pragma once

#include <functional>
#include <optional>

namespace ferryblas::device {

// Does the work on a thread of its own, since the caller's stack may be too small for a compiler,
// and waits. Throws what the work throws, or Unavailable at a moment when the driver would crash or
// hang.
void run_in_driver_scope(const std::function<void()>& work);

// The same for work with a result.
template <class Work>
auto in_driver_scope(Work work) {
  std::optional<decltype(work())> result;
  run_in_driver_scope([&] { result.emplace(work()); });
  return std::move(*result);
}

}  // namespace ferryblas::device
