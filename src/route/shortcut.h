// Weighing a call takes a few microseconds, once the host BLAS has pushed our code out of the
// caches. Where that would show, one verdict for the host serves the next calls of its class too.
#pragma once

#include <array>

#include "route/call.h"
#include "route/call_class.h"

namespace ferryblas::route {

// Each thread earns its own, since a shared count would cost a parallel loop more than it saves.
class Shortcut {
 public:
  static constexpr std::uint64_t calls_granted = 31;

  // Whether a call that took `host` seconds has earned one, if the device would take `device`.
  static bool is_earned(double host, double device) { return host < 150e-6 && 1.5 * host < device; }

  // The same while the device is not ready, and has no narrow lead to prove.
  static bool is_earned_when_cold(double host, double device) {
    return host < 300e-6 && host < 2 * device;
  }

  Shortcut(const interpose::Binding& binding, Shape shape)
      : tag_(class_key({reinterpret_cast<std::uintptr_t>(&binding)}, shape) & ~calls_granted) {}

  void grant() const { slot() = tag_ | calls_granted; }

  // Uses up one of the calls, if any is left.
  bool take() const {
    std::uint64_t& held = slot();
    if (held <= tag_ || held > (tag_ | calls_granted)) return false;
    --held;
    return true;
  }

 private:
  static_assert(std::has_single_bit(calls_granted + 1), "the count lives in the tag's low bits");

  std::uint64_t& slot() const {
    static constinit thread_local std::array<std::uint64_t, 61> table{};
    return table[tag_ % table.size()];
  }

  std::uint64_t tag_;
};

}  // namespace ferryblas::route
