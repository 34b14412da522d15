// Every argument that is checked, spoilt in turn, in every routine of the table.

#include <cblas.h>

#include <cctype>

#include "harness/draw.h"
#include "harness/inputs.h"
#include "harness/libraries.h"
#include "support/catch.h"

using namespace conformance;

namespace {

std::vector<std::string> reports;  // "dgemm 3", whichever handler heard of it

void report(std::string_view name, int position) {
  if (name.starts_with("cblas_")) name.remove_prefix(6);
  std::string text(name.substr(0, name.find(' ')));
  for (char& letter : text) letter = static_cast<char>(std::tolower(letter));
  reports.push_back(text + ' ' + std::to_string(position));
}

// The nearest bad value, if the parameter is one that can be bad.
std::optional<int> spoilt(Call& call, const std::string& parameter) {
  if (parameter.starts_with("ld")) return call.integer(parameter) - 1;
  if (parameter.starts_with("inc")) return 0;
  for (const char* size : {"m", "n", "k", "kl", "ku"}) {
    if (parameter == size) return -1;
  }
  for (const char* flag : {"layout", "side", "uplo", "transa", "transb", "diag"}) {
    if (parameter == flag) return '?';
  }
  return std::nullopt;
}

void check_each_argument(const Case& c) {
  const Entry& entry = entry_of(c.name);
  const Data inputs = inputs_of(c);
  int position = 0;
  for (const std::string& parameter : entry.routine->parameters()) {
    if (entry.fortran && parameter == "layout") continue;
    ++position;
    Call call(c, inputs, Guard::unmapped);
    const std::optional<int> value = spoilt(call, parameter);
    if (!value) continue;
    call.integer(parameter) = *value;
    reports.clear();
    call.invoke(subject().symbol(c.name));

    INFO(to_text(c) << " with " << parameter << " = " << *value);
    const std::string name = entry.routine->functions[entry.type].name;
    REQUIRE(reports == std::vector{name + ' ' + std::to_string(position)});
    const Data outputs = call.take_outputs();
    for (const Slot slot : slots) {
      if (entry.routine->writes(slot)) REQUIRE(outputs.arrays[slot] == inputs.arrays[slot]);
    }
    REQUIRE_FALSE(call.stray_write());
  }
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" void cblas_xerbla(int position, const char* routine, const char*, ...) {
  report(routine, position);
}
extern "C" void xerbla_(const char* routine, const int* position, std::size_t length) {
  report({routine, length}, *position);
}
#pragma GCC visibility pop

TEST_CASE("A bad argument reaches the program's xerbla, and changes nothing", "[arguments]") {
  // With no work to do, the checks still come first.
  const std::string fields = GENERATE(" m=3 n=4 k=2 kl=1 ku=2 beta=2", " alpha=0 beta=1");
  for (const Entry& entry : entries()) {
    if (!entry.routine->takes("layout")) continue;
    for (const Case& flags : flag_combinations(entry)) {
      if (flags.diag == 'N') check_each_argument(parse_case(to_text(flags) + fields));
    }
  }
}

TEST_CASE("xerbla_array passes its report on", "[arguments]") {
  const int length = 5, position = 7;
  reports.clear();
  subject().function<void(const char*, const int*, const int*, std::size_t)>("xerbla_array_")(
      "DGEMMXYZ", &length, &position, 1);
  CHECK(reports == std::vector<std::string>{"dgemm 7"});
}
