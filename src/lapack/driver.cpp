#include "lapack/driver.h"

namespace ferryblas::lapack {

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
    throw InputLost(error);
  }
}

}  // namespace ferryblas::lapack
