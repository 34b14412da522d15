// Keeps what an OpenCL driver does while it starts or compiles from changing the process.
#pragma once

#include <functional>
#include <optional>

namespace ferryblas::device {

// Throws Unavailable at a moment when the driver would crash or hang if this thread started it, or
// waited for another that does.
void require_safe_moment();

// Does the work on a thread of its own, since the caller's stack may be too small for a compiler,
// and waits. It requires a safe moment, and throws what the work throws.
void run_in_driver_scope(const std::function<void()>& work);

// The same for work with a result.
template <class Work>
auto in_driver_scope(Work work) {
  std::optional<decltype(work())> result;
  run_in_driver_scope([&] { result.emplace(work()); });
  return std::move(*result);
}

}  // namespace ferryblas::device
