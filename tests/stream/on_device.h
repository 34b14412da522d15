// Running an operation on the device, under some settings.
#pragma once

#include "core/settings.h"
#include "operands.h"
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

template <class T, class Operation>
void run_on_device(const Operation& operation) {
  Unfinished<T> unfinished;
  const auto before = stream::kernel_launches();
  run(operation, unfinished);
  REQUIRE(stream::kernel_launches() > before);
  REQUIRE(unfinished.empty());
}

}  // namespace ferryblas::stream
