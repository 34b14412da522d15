// Weighing a call takes a few microseconds, once the host BLAS has pushed our code out of the
// caches. Where that would show, one verdict for the host serves the next calls of its class too.
#pragma once

#include "route/timing_history.h"

namespace ferryblas::route {

// Each thread earns its own, since a shared count would cost a parallel loop more than it saves.
class Shortcut {
 public:
  static constexpr int calls_granted = 31;
  static constexpr double longest_call = 300e-6;  // seconds

  // Whether a call that took `host` seconds has earned one, if the device would take `device`.
  // While that is not ready, it has no narrow lead to prove.
  static bool is_earned(double host, double device, bool is_ready) {
    return host < longest_call && host < (is_ready ? 1 : 2) * device;
  }

  Shortcut(const interpose::Binding& binding, Shape shape)
      : key_(class_key({reinterpret_cast<std::uintptr_t>(&binding),
                        reinterpret_cast<std::uintptr_t>(&settings())},
                       shape)) {}

  void grant(const char* reason) const {
    Grant& held = slot();
    const bool is_withheld = held.key == key_ && held.calls < 0;
    held = {reason, key_, is_withheld ? held.calls + 1 : calls_granted};
  }

  // Uses up one of the calls, and gives the verdict's reason. Null if none is left.
  const char* take() const {
    Grant& held = slot();
    if (held.key != key_ || held.calls <= 0) return nullptr;
    --held.calls;
    return held.reason;
  }

  // A stall ends the grant, and the next few are withheld. Otherwise each quick call of a host that
  // keeps stalling would earn one, and the history would see only those calls.
  void review(Index nanoseconds) const {
    constexpr auto stall = static_cast<Index>(4e9 * longest_call);
    if (nanoseconds > stall) slot() = {nullptr, key_, -int{TimingHistory::remembered}};
  }

 private:
  struct Grant {
    const char* reason;
    std::uint32_t key;
    int calls;  // that are left or, if negative, grants to withhold
  };

  Grant& slot() const {
    static constinit thread_local std::array<Grant, 61> table{};  // small: it is cut from the stack
    return table[key_ % table.size()];
  }

  std::uint32_t key_;
};

}  // namespace ferryblas::route
