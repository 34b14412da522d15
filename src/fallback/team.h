// Threads that share out work of a few microseconds, many times in a row.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <memory>

#include "core/scalar.h"

namespace ferryblas::fallback {

// Each helper always has the same share. One that is late, has left, or stayed behind in a fork has
// that done for it. Helpers leave when they are dismissed, or have had nothing to do for a moment.
class Team {
 public:
  static constexpr Index most_threads = 16;

  // The caller is one of them.
  static std::shared_ptr<Team> start(Index size);
  explicit Team(Index size) : size_(size) {}

  Index size() const { return size_; }
  bool is_worth_asking() const { return 2 * present_ >= size_; }
  void await_helpers() const;
  void dismiss() { is_dismissed_ = true; }

  // Calls work(share) for each, and returns when all are done.
  template <class Work>
  void share_out(const Work& work) {
    share_out(&work,
              [](const void* erased, Index share) { (*static_cast<const Work*>(erased))(share); });
  }

 private:
  using Invoke = void (*)(const void*, Index);
  enum State { done, posted, taken };
  struct alignas(64) Share {
    std::atomic<State> state{done};
    const void* work = nullptr;
    Invoke invoke = nullptr;
  };

  static void start_helper(const std::shared_ptr<Team>& team, Index index);
  void share_out(const void* work, Invoke invoke);
  bool try_share(Index index);
  void help(Index index);

  const Index size_;
  std::atomic<Index> present_{0};
  std::atomic<bool> is_dismissed_{false};
  std::array<Share, most_threads> shares_{};
};

}  // namespace ferryblas::fallback
