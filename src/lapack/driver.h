// What the drivers share. A driver takes checked arguments with no zero extent, brings the caller's
// arrays to the device, works on them there, and sends the results back.
#pragma once

#include "device/driver_use.h"
#include "lapack/arguments.h"
#include "resident/blas.h"

namespace ferryblas::lapack {

using namespace resident;

// Calls `work` with a job on the device that computes in T, and returns what it returns. Afterwards
// nothing is running, even if it throws.
template <class T, class Work>
auto on_device(Work work) {
  const device::DriverUse use;
  Job job(Context::serving(type_of<T>));
  job.count_launches();
  if constexpr (std::is_void_v<decltype(work(job))>) {
    job.run([&] { work(job); });
  } else {
    decltype(work(job)) result{};
    job.run([&] { result = work(job); });
    return result;
  }
}

// Waits for the work, and only then lets `download` record the way back, so that a failure before
// leaves the caller's arrays whole. Write other results, such as pivots, after this.
void deliver(Job& job, const std::function<void()>& download);

}  // namespace ferryblas::lapack
