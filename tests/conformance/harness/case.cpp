#include "harness/case.h"

#include <sstream>
#include <stdexcept>
#include <utility>
#include <variant>

namespace conformance {
namespace {

using Member = std::variant<char Case::*, int Case::*, Value Case::*>;

#define FIELD(name) \
  std::pair<const char*, Member> { #name, &Case::name }
constexpr std::pair<const char*, Member> fields[] = {
    FIELD(layout), FIELD(side), FIELD(uplo),   FIELD(transa), FIELD(transb), FIELD(diag),
    FIELD(m),      FIELD(n),    FIELD(k),      FIELD(kl),     FIELD(ku),     FIELD(lda),
    FIELD(ldb),    FIELD(ldc),  FIELD(incx),   FIELD(incy),   FIELD(form),   FIELD(alpha),
    FIELD(beta),   FIELD(edge), FIELD(values), FIELD(cap),    FIELD(seed)};

bool assign(Case& c, const std::string& word) {
  for (const auto& [name, member] : fields) {
    const std::string prefix = std::string(name) + "=";
    if (!word.starts_with(prefix)) continue;
    std::istringstream value(word.substr(prefix.size()));
    std::visit([&](auto field) { value >> c.*field; }, member);
    return !value.fail() && value.peek() == std::istringstream::traits_type::eof();
  }
  return false;
}

}  // namespace

Case parse_case(const std::string& text) {
  std::istringstream words(text);
  Case c;
  words >> c.name;
  for (std::string word; words >> word;) {
    if (!assign(c, word)) throw std::invalid_argument("not a field of a case: " + word);
  }
  return c;
}

std::string to_text(const Case& c) {
  const Case defaults;
  std::ostringstream text;
  text << c.name;
  for (const auto& entry : fields) {
    std::visit(
        [&](auto field) {
          if (c.*field != defaults.*field) text << ' ' << entry.first << '=' << c.*field;
        },
        entry.second);
  }
  return text.str();
}

}  // namespace conformance
