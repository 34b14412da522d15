#include "lapack/driver.h"

#include "device/driver_use.h"

namespace ferryblas::lapack {

void run_on_device(Type type, const std::function<void(Job&)>& work) {
  const device::DriverUse use;
  // Work in the background is small, and must not hold up the calls of the main channel.
  Job job(runtime::Context::serving(type), device::InBackground::is_this_thread() ? 0 : Job::large);
  job.count_launches();
  job.run([&] { work(job); });
}

void deliver(Job& job, const std::function<void()>& download) {
  job.finish();
  job.progress() = {};
  try {
    return job.run(download);
  } catch (const Error&) {
    // The results are still on the device.
  }
  try {
    job.run(download);
  } catch (const Error& error) {
    if (job.progress() == runtime::Progress{}) throw;
    throw InputLost(Error(std::string(error.what()) + "; a part of the input has been overwritten",
                          error.status()));
  }
}

}  // namespace ferryblas::lapack
