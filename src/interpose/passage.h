// For a loop of tiny calls, in which even our wrappers' few nanoseconds would show.
#pragma once

#include "interpose/stubs.h"

namespace ferryblas::interpose {

// While one lives, this thread's calls go where they would without us, unseen and uncounted. Only
// one thread at a time gets that, since the stubs cannot afford to look up a thread's variables.
class Passage {
 public:
  explicit Passage(bool is_wanted) {
    void* nobody = nullptr;
    is_held_ = is_wanted && ferryblas_passing_thread.compare_exchange_strong(
                                nobody, __builtin_thread_pointer(), std::memory_order_relaxed);
  }
  ~Passage() {
    if (is_held_) ferryblas_passing_thread.store(nullptr, std::memory_order_relaxed);
  }
  Passage(const Passage&) = delete;
  Passage& operator=(const Passage&) = delete;

 private:
  bool is_held_;
};

}  // namespace ferryblas::interpose
