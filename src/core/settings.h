// The FERRYBLAS_* variables, read on first need. docs/settings.md describes them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/scalar.h"

namespace ferryblas {

enum class Mode : unsigned char { automatic, device, host };
enum class OnError : unsigned char { raise, host };
enum class Log : unsigned char { silent, summary, calls };

struct Settings {
  Mode mode = Mode::automatic;
  OnError on_error = OnError::raise;
  Log log = Log::silent;
  std::string device;       // an index or part of a name; empty: the best
  std::string host_blas;    // a path, or "none"; empty: found by itself
  Index device_memory = 0;  // bytes; 0: a share of the device
  Index threads = 0;        // 0: from the affinity mask

  // Sets `name` ("mode" for FERRYBLAS_MODE) from text as people type it; empty text restores the
  // default. If either is bad, nothing changes and the result says what would be accepted.
  std::optional<std::string> assign(std::string_view name, std::string_view text);
};

// The settings in force. Takes no lock, so a forked child may call it; the result stays valid.
const Settings& settings();

// Settings::assign on the settings in force.
std::optional<std::string> change_setting(std::string_view name, std::string_view text);

}  // namespace ferryblas
