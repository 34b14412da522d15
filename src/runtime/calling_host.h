// Calling out to the host's libraries, or to the program, in the middle of a job.
#pragma once

#include <utility>

namespace ferryblas::runtime {

// Such code may call our exported symbols. While one of these lives, this thread's calls stay on
// the host, since they would wait for the channel that the thread itself holds.
class CallingHost {
 public:
  CallingHost() = default;
  ~CallingHost() { is_calling_ = was_calling_; }
  CallingHost(const CallingHost&) = delete;
  CallingHost& operator=(const CallingHost&) = delete;

  static bool is_this_thread() { return is_calling_; }

 private:
  static inline constinit thread_local bool is_calling_ = false;
  bool was_calling_ = std::exchange(is_calling_, true);
};

}  // namespace ferryblas::runtime
