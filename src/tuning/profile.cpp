#include "tuning/profile.h"

#include <cstdio>
#include <utility>
#include <vector>

#include "core/text.h"
#include "ferryblas_error.h"
#include "process/files.h"

namespace ferryblas::tuning {
namespace {

constexpr Index current_version = 2;
constexpr std::size_t longest_quote = 40;

using Fields = std::vector<std::pair<std::string, Index*>>;

Fields fields_of(Index& version, Tuning& tuning) {
  Fields fields = {{"version", &version}};
  for (const Type type : {Type::s, Type::d}) {
    const std::string prefix = type == Type::s ? "single." : "double.";
    KernelShape& shape = tuning.kernel(type);
    fields.insert(fields.end(), {{prefix + "tensor", &shape.tensor},
                                 {prefix + "width", &shape.width},
                                 {prefix + "vectors", &shape.vectors},
                                 {prefix + "columns", &shape.columns},
                                 {prefix + "group_m", &shape.group_m},
                                 {prefix + "group_n", &shape.group_n},
                                 {prefix + "step", &shape.step},
                                 {prefix + "staged", &shape.staged},
                                 {prefix + "swath", &shape.swath}});
  }
  fields.insert(fields.end(), {{"ring_kib", &tuning.ring_kib},
                               {"cached_stores", &tuning.cached_stores},
                               {"chunk_kib", &tuning.chunk_kib},
                               {"panels", &tuning.panels},
                               {"narrowest_panel", &tuning.narrowest_panel},
                               {"widest_panel", &tuning.widest_panel},
                               {"piece_kib", &tuning.piece_kib},
                               {"integer_kernel", &tuning.integer_kernel}});
  return fields;
}

// Sets the field that a line names, and strikes it from those still `wanted`.
void read_line(std::string_view line, Fields& wanted, const std::string& where) {
  const auto equals = line.find('=');
  if (equals == std::string_view::npos) throw Error(where + " is not `name = number`");
  const std::string name = lower_case(trimmed(line.substr(0, equals)));
  const auto field =
      std::find_if(wanted.begin(), wanted.end(), [&](auto& known) { return known.first == name; });
  if (field == wanted.end())
    throw Error(where + " sets `" + name.substr(0, longest_quote) +
                "`, which is unknown or set already");
  const std::string_view digits = trimmed(line.substr(equals + 1));
  const auto value = parse_number<Index>(digits);
  if (!value)
    throw Error(where + " gives `" + name +
                "` no whole number: " + in_quotes(digits.substr(0, longest_quote)));
  *field->second = *value;
  wanted.erase(field);
}

}  // namespace

std::filesystem::path profile_path(const device::Description& device) {
  std::string name = lower_case(device.name);
  for (char& c : name) c = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') ? c : '-';
  return config_folder() / (name + ".profile");
}

std::string format_profile(const Tuning& tuning, const device::Description& device) {
  Index version = current_version;
  Tuning values = tuning;
  std::string text = "# ferryblas tuning for " + device.name + ", driver " + device.driver + "\n";
  for (const auto& [name, value] : fields_of(version, values)) {
    text += name + " = " + std::to_string(*value) + "\n";
  }
  return text;
}

Tuning parse_profile(std::string_view text, const device::Description& device) {
  if (text.find('\0') != std::string_view::npos) throw Error("it is not UTF-8 text");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  Index version = current_version;
  Tuning tuning = default_tuning(device);
  Fields wanted = fields_of(version, tuning);
  for (int number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
    line = trimmed(line.substr(0, line.find('#')));
    if (!line.empty()) read_line(line, wanted, "line " + std::to_string(number));
    if (version < 1 || version > current_version) {
      throw Error("it has version " + std::to_string(version) + ", and this release reads 1 and 2");
    }
  }
  if (version == 1)
    std::erase_if(wanted, [](auto& field) { return field.first == "integer_kernel"; });
  if (!wanted.empty()) throw Error("it does not set `" + wanted.front().first + "`");
  if (const auto reason = objection(tuning, device)) throw Error(*reason);
  return tuning;
}

Tuning load_tuning(const device::Description& device) {
  const auto path = profile_path(device);
  std::error_code error_code;
  if (!path.is_absolute() || !exists(path, error_code)) return default_tuning(device);
  try {
    if (const auto size = file_size(path, error_code); !error_code && size > largest_text_file) {
      throw Error("it is larger than 1 MiB");
    }
    const auto text = read_private_file(path);
    if (!text)
      throw Error("it cannot be read, belongs to another user, or may be written by everyone");
    return parse_profile(*text, device);
  } catch (const Error& error) {
    std::fprintf(stderr, "ferryblas: %s is ignored: %s. `ferryblas tune` writes a new one.\n",
                 path.c_str(), error.what());
    return default_tuning(device);
  }
}

}  // namespace ferryblas::tuning
