#include "core/settings.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <span>

#include "core/text.h"

namespace ferryblas {
namespace {

using Words = std::span<const std::string_view>;

// In the order of the enumerators.
constexpr std::array<std::string_view, 3> modes{"auto", "device", "host"};
constexpr std::array<std::string_view, 2> reactions{"throw", "host"};
constexpr std::array<std::string_view, 3> logs{"silent", "summary", "calls"};
constexpr std::array<std::string_view, 2> switches{"off", "on"};
constexpr std::array<std::string_view, 3> arithmetics{"auto", "native", "integer"};

template <class Enum>
bool read_word(std::string_view text, Words words, Enum& value) {
  const auto word = text.empty() ? words.begin() : std::ranges::find(words, lower_case(text));
  if (word != words.end()) value = static_cast<Enum>(word - words.begin());
  return word != words.end();
}

template <class Enum>
std::string word_for(Enum value, Words words) {
  return std::string(words[static_cast<std::size_t>(value)]);
}

// In integers, so that no floating-point flag is raised.
std::optional<Index> parse_size(std::string_view text) {
  const auto number = text.substr(0, text.find_first_not_of("0123456789."));
  std::string unit = lower_case(trimmed(text.substr(number.size())));
  const auto prefix = unit.empty() ? unit.npos : std::string_view("kmgt").find(unit[0]);
  if (prefix != unit.npos) unit.erase(0, unit.size() > 1 && unit[1] == 'i' ? 2 : 1);
  if (!unit.empty() && unit != "b") return std::nullopt;

  const Index scale = prefix == unit.npos ? 1 : Index{1024} << (10 * prefix);
  const auto point = std::min(number.find('.'), number.size());
  const auto whole = point == 0 ? 0 : parse_number<Index>(number.substr(0, point));
  if (!whole || *whole >= std::numeric_limits<Index>::max() / scale) return std::nullopt;
  Index fraction = 0;
  for (auto at = number.size(); at > point + 1; --at) {
    if (number[at - 1] == '.') return std::nullopt;
    fraction = (fraction + (number[at - 1] - '0') * scale) / 10;
  }
  return *whole * scale + fraction;
}

bool read_amount(std::string_view text, std::optional<Index> amount, Index least, Index& value) {
  if (!text.empty() && amount.value_or(0) < least) return false;
  value = amount.value_or(0);
  return true;
}

std::string amount_text(Index amount) { return amount == 0 ? "" : std::to_string(amount); }

struct Variable {
  const char* name;
  const char* accepted;
  bool (*read)(Settings&, std::string_view);
  std::string (*write)(const Settings&);
};

constexpr std::array<Variable, 9> variables{{
    {"FERRYBLAS_MODE", "auto, device or host",
     [](Settings& s, std::string_view text) { return read_word(text, modes, s.mode); },
     [](const Settings& s) { return word_for(s.mode, modes); }},
    {"FERRYBLAS_ON_ERROR", "throw or host",
     [](Settings& s, std::string_view text) { return read_word(text, reactions, s.on_error); },
     [](const Settings& s) { return word_for(s.on_error, reactions); }},
    {"FERRYBLAS_LOG", "silent, summary or calls",
     [](Settings& s, std::string_view text) { return read_word(text, logs, s.log); },
     [](const Settings& s) { return word_for(s.log, logs); }},
    {"FERRYBLAS_DEVICE", "an index or part of a name",
     [](Settings& s, std::string_view text) {
       s.device = text;
       return true;
     },
     [](const Settings& s) { return s.device; }},
    {"FERRYBLAS_HOST_BLAS", "a path or none",
     [](Settings& s, std::string_view text) {
       s.host_blas = lower_case(text) == "none" ? "none" : text;
       return true;
     },
     [](const Settings& s) { return s.host_blas; }},
    {"FERRYBLAS_DEVICE_MEMORY", "a size of at least 1M, such as 4M or 2G",
     [](Settings& s, std::string_view text) {
       return read_amount(text, parse_size(text), 1 << 20, s.device_memory);
     },
     [](const Settings& s) { return amount_text(s.device_memory); }},
    {"FERRYBLAS_THREADS", "a whole number of at least 1",
     [](Settings& s, std::string_view text) {
       return read_amount(text, parse_number<int>(text), 1, s.threads);
     },
     [](const Settings& s) { return amount_text(s.threads); }},
    {"FERRYBLAS_HEAD_START", "on or off",
     [](Settings& s, std::string_view text) { return read_word(text, switches, s.head_start); },
     [](const Settings& s) { return word_for(s.head_start, switches); }},
    {"FERRYBLAS_DOUBLE", "auto, native or integer",
     [](Settings& s, std::string_view text) { return read_word(text, arithmetics, s.doubles); },
     [](const Settings& s) { return word_for(s.doubles, arithmetics); }},
}};

const Variable* find_variable(std::string_view name) {
  const std::string wanted = lower_case(trimmed(name));
  for (const Variable& variable : variables) {
    const std::string known = lower_case(variable.name);
    if (known == wanted || known == "ferryblas_" + wanted) return &variable;
  }
  return nullptr;
}

// Readers hold references without a lock, so no version is ever freed. Equal ones are shared.
const Settings* keep(const Settings& wanted) {
  struct Version {
    Settings settings;
    const Version* older;
  };
  static constinit std::atomic<const Version*> newest{nullptr};
  for (const Version* version = newest; version != nullptr; version = version->older) {
    if (version->settings == wanted) return &version->settings;
  }
  auto* version = new Version{wanted, newest};
  while (!newest.compare_exchange_weak(version->older, version)) {
  }
  return &version->settings;
}

// False if another thread has replaced `former` first, which is then brought up to date.
bool put_in_force(const Settings*& former, const Settings& wanted) {
  if (!detail::settings_in_force.compare_exchange_strong(former, keep(wanted))) return false;
  // Whichever thread writes last has seen the newest settings.
  for (const Settings* seen = nullptr; seen != detail::settings_in_force;) {
    seen = detail::settings_in_force;
    detail::go_straight =
        seen->mode != Mode::device && seen->log == Log::silent && !seen->forbids_host_blas();
  }
  return true;
}

}  // namespace

std::optional<std::string> Settings::assign(std::string_view name, std::string_view text) {
  const Variable* variable = find_variable(name);
  if (variable == nullptr) {
    std::string complaint = "there is no setting " + in_quotes(name) + "; there are";
    for (const Variable& known : variables) (complaint += ' ') += known.name;
    return complaint;
  }
  if (variable->read(*this, trimmed(text))) return std::nullopt;
  return std::string(variable->name) + " must be " + variable->accepted + ", not " +
         in_quotes(trimmed(text));
}

std::optional<std::string> Settings::text(std::string_view name) const {
  const Variable* variable = find_variable(name);
  if (variable == nullptr) return std::nullopt;
  return variable->write(*this);
}

const Settings& detail::read_settings() {
  Settings read;
  std::string complaints;
  for (const Variable& variable : variables) {
    const char* text = secure_getenv(variable.name);
    if (const auto complaint = read.assign(variable.name, text != nullptr ? text : "")) {
      complaints += "ferryblas: " + *complaint + "; using the default\n";
    }
  }
  // Threads may race to this point. Only the winner complains.
  const Settings* none = nullptr;
  if (put_in_force(none, read) && !complaints.empty()) {
    const int saved = errno;
    dprintf(STDERR_FILENO, "%s", complaints.c_str());
    errno = saved;
  }
  return *settings_in_force;
}

std::optional<std::string> change_setting(std::string_view name, std::string_view text) {
  for (const Settings* former = &settings();;) {
    Settings changed = *former;
    if (auto complaint = changed.assign(name, text)) return complaint;
    if (put_in_force(former, changed)) return {};
  }
}

}  // namespace ferryblas
