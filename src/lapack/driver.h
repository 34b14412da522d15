// What the drivers share. A driver takes checked arguments with no zero extent, brings the caller's
// arrays to the device, works on them there, and sends the results back.
#pragma once

#include "lapack/arguments.h"
#include "resident/blas.h"

namespace ferryblas::lapack {

using namespace resident;

// Runs `work` with a job on the device that computes in `type`. Afterwards nothing is running, even
// if it throws.
void run_on_device(Type type, const std::function<void(Job&)>& work);

// The same for T, with what `work` returns.
template <class T, class Work>
auto on_device(Work work) {
  using Result = std::invoke_result_t<Work, Job&>;
  if constexpr (std::is_void_v<Result>) {
    run_on_device(type_of<T>, work);
  } else {
    Result result{};
    run_on_device(type_of<T>, [&](Job& job) { result = work(job); });
    return result;
  }
}

// Whether a result of this size should go back while the work goes on, with Job::download_final.
// The host could not start again after a failure then, so not if the user has asked for that.
bool delivers_early(Index bytes);

// Waits for the work, and only then lets `download` record the way back, so that a failure before
// leaves the caller's arrays whole. Write other results, such as pivots, after this.
void deliver(Job& job, const std::function<void()>& download);

}  // namespace ferryblas::lapack
