// What this process knows about its device without asking OpenCL. Takes no lock.
#pragma once

#include <atomic>

#include "device/drivers.h"
#include "process/loader_lock.h"
#include "route/model.h"

namespace ferryblas::route {

struct DeviceState {
  // That of the device which the settings name now.
  static DeviceState& current();

  // Loads no driver, so true may still prove wrong.
  bool may_have_gpu() {
    if (gpu_seen < 0) gpu_seen = device::may_have_gpu() ? 1 : 0;
    return gpu_seen == 1;
  }

  // Adds to S, for a call that the host took.
  void note_saving(double seconds);

  // These kernels have run.
  void note_success(Type type, Kernels used);

  // For a failure that the host makes good.
  void note_failure(const char* routine, Type type, const std::exception& failure);
  bool is_given_up(Type type) const { return failures_in_a_row[is_double(type)] >= 3; }

  std::string setting;
  std::atomic<int> gpu_seen{-1};  // 0 or 1 once it has been looked for

  // By is_double, since double precision may have another device than single, or none.
  std::array<std::atomic<int>, 2> failures_in_a_row{};

  // By Type. The device's rates serve every host BLAS of the process.
  std::array<std::atomic<Kernels>, 4> loaded{}, lacking{};
  std::array<std::atomic<const MachineRates*>, 4> rates{};

  // As in Readiness.
  std::atomic<double> saved{0}, faded_at{0};
  std::atomic<bool> is_open{false};
  std::atomic<Index> processes{1};
  std::atomic<bool> is_rank{false};
  std::atomic<int> failed_openings{0};
};

// Call before anything that may touch OpenCL. Takes a seat, by which processes go round equal GPUs.
// False if a parent of this process had claimed the device: the driver's threads are then gone, and
// its locks may be held.
bool claim_device();
void claim_device_or_throw();

// Not during a dlopen that may be waiting for this thread, since drivers need the loader's lock.
inline bool may_wait_for_driver() {
  return !holds_loader_lock() && await_loader(std::chrono::seconds(3));
}

// A process gets one warning about its device.
void warn_once(const std::string& consequence, const std::exception& failure);

}  // namespace ferryblas::route
