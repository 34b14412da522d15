// Running an operation on the device, under some settings.
#pragma once

#include "core/settings.h"
#include "operands.h"
#include "stream/layers.h"
#include "stream/stream.h"
#include "support/catch.h"

namespace ferryblas::stream {

// For as long as it lives.
class SettingHeld {
 public:
  SettingHeld(const char* name, const char* value) : name_(name), before_(*settings().text(name)) {
    REQUIRE_FALSE(change_setting(name, value));
  }
  ~SettingHeld() { change_setting(name_, before_); }
  SettingHeld(const SettingHeld&) = delete;
  SettingHeld& operator=(const SettingHeld&) = delete;

 private:
  const char* name_;
  std::string before_;
};

// Narrow panels, pieces and chunks, so that a small call has many of each. With `in_place_kib`, it
// has room to need none.
class FineGrained {
 public:
  explicit FineGrained(const char* memory, Index in_place_kib = 0)
      : memory_("device_memory", memory) {
    Tuning fine = usual_;
    fine.narrowest_panel = fine.widest_panel = 32;
    fine.piece_kib = 16;
    fine.chunk_kib = 64;
    fine.ring_kib = std::max<Index>(256, in_place_kib);
    fine.in_place_kib = in_place_kib;
    context_.retune(fine);
  }
  ~FineGrained() { context_.retune(usual_); }

 private:
  SettingHeld memory_;
  Context& context_ = Context::serving(Type::d);
  Tuning usual_ = context_.tuning();
};

// A CPU can, though by default it does not.
inline bool can_work_in_place(Context& context) {
  return context.tuning().in_place_kib > 0 || !context.device().description().is_gpu;
}

template <class T, class Operation>
void run_on_device(const Operation& operation) {
  Unfinished<T> unfinished;
  const auto before = stream::kernel_launches();
  run(operation, unfinished);
  REQUIRE(stream::kernel_launches() > before);
  REQUIRE(unfinished.empty());
}

}  // namespace ferryblas::stream
