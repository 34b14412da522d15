#include "lapack/driver.h"

#include "core/settings.h"
#include "device/driver_use.h"

namespace ferryblas::lapack {
namespace {

InputLost input_lost(const Error& cause) {
  return InputLost(Error(std::string(cause.what()) + "; a part of the input has been overwritten",
                         cause.status()));
}

}  // namespace

void run_on_device(Type type, const std::function<void(Job&)>& work) {
  const device::DriverUse use;
  // Work in the background is small, and must not hold up the calls of the main channel.
  Job job(Context::serving(type), device::InBackground::is_this_thread() ? 0 : Job::large);
  job.count_launches();
  try {
    job.run([&] { work(job); });
  } catch (const InputLost&) {
    throw;
  } catch (const Error& error) {
    if (job.has_final_downloads()) throw input_lost(error);
    throw;
  }
}

bool delivers_early(Index bytes) {
  return bytes > 8 << 20 && settings().on_error == OnError::raise;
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
    if (job.progress() == Progress{}) throw;
    throw input_lost(error);
  }
}

}  // namespace ferryblas::lapack
