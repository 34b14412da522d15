// What the library keeps for each routine: its name, and the count of its small calls that went
// straight to the host. All other calls are in the ledger.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace ferryblas::stats {

enum class Route : unsigned char { host, device };

// All zeros until its first call, so that the routines cost nothing to load. Takes no lock.
class Routine {
 public:
  // The list of the routines that have been called.
  static Routine* first();
  Routine* next() const { return next_; }
  const char* name() const { return name_; }

  // Puts it on that list, if it is not there yet.
  void enlist(const char* name);

  // Counts a small call. A locked addition waits for the stores before it, so each thread claims a
  // line of its own. The first form gives up if this thread has none.
  bool count_on_own_line() {
    Line& line = line_of(this_thread());
    if (line.owner.load(std::memory_order_relaxed) != this_thread()) return false;
    line.by_owner.store(line.by_owner.load(std::memory_order_relaxed) + 1,
                        std::memory_order_relaxed);
    return true;
  }
  void count_small_call() {
    if (!count_on_own_line()) line_of(this_thread()).count_stranger(this_thread());
  }

  std::uint64_t small_calls() const;
  void forget_small_calls() { small_calls_at_reset_ = small_calls_ever(); }

 private:
  std::uint64_t small_calls_ever() const;

  using Counter = std::atomic<std::uint64_t>;
  struct alignas(64) Line {
    std::atomic<std::uintptr_t> owner{0};
    Counter by_owner{0};
    Counter by_others{0};

    void count_stranger(std::uintptr_t thread);
  };
  // Threads' stacks are evenly spaced, so a prime number of lines tells them apart.
  static constexpr std::uint32_t lines = 61;
  static std::uintptr_t this_thread() {
    return reinterpret_cast<std::uintptr_t>(__builtin_thread_pointer());
  }
  Line& line_of(std::uintptr_t thread) {
    return small_calls_[static_cast<std::uint32_t>(thread >> 12) % lines];
  }

  std::atomic<const char*> name_{nullptr};
  Routine* next_ = nullptr;
  Counter small_calls_at_reset_{0};
  std::array<Line, lines> small_calls_{};
};

}  // namespace ferryblas::stats
