// The FERRYBLAS_* variables, read on first need. docs/settings.md describes them.
#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <string_view>

#include "core/scalar.h"

namespace ferryblas {

enum class Mode : unsigned char { automatic, device, host };
enum class OnError : unsigned char { raise, host };
enum class Log : unsigned char { silent, summary, calls };
enum class HeadStart : unsigned char { off, on };
enum class Doubles : unsigned char { automatic, native, integer };

struct Settings {
  Mode mode = Mode::automatic;
  OnError on_error = OnError::raise;
  Log log = Log::silent;
  std::string device;       // an index or part of a name; empty: the best
  std::string host_blas;    // a path, or "none"; empty: found by itself
  Index device_memory = 0;  // bytes; 0: a share of the device
  Index threads = 0;        // 0: from the affinity mask
  HeadStart head_start = HeadStart::off;
  Doubles doubles = Doubles::automatic;  // how the device multiplies in double precision

  // Sets `name` ("mode" for FERRYBLAS_MODE) from text as people type it; empty text restores the
  // default. If either is bad, nothing changes and the result says what would be accepted.
  std::optional<std::string> assign(std::string_view name, std::string_view text);

  // The value of `name` as text that assign accepts. Nothing if there is no such setting.
  std::optional<std::string> text(std::string_view name) const;

  bool forbids_host_blas() const { return std::string_view(host_blas) == "none"; }

  friend bool operator==(const Settings&, const Settings&) = default;
};

namespace detail {
inline constinit std::atomic<const Settings*> settings_in_force{nullptr};
inline constinit std::atomic<bool> go_straight{false};
const Settings& read_settings();
}  // namespace detail

// The settings in force. Takes no lock, so a forked child may call it; the result stays valid.
inline const Settings& settings() {
  const Settings* known = detail::settings_in_force.load(std::memory_order_acquire);
  return known != nullptr ? *known : detail::read_settings();
}

// Whether the settings have been read, and let a small call go to the host BLAS unwatched.
inline bool small_calls_go_straight() {
  return detail::go_straight.load(std::memory_order_relaxed);
}

// Settings::assign on the settings in force.
std::optional<std::string> change_setting(std::string_view name, std::string_view text);

}  // namespace ferryblas
