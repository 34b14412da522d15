// The profile's format, the default tunings, and the tuner's search.
#include "tuning/profile.h"

#include <regex>

#include "cli/tune_search.h"
#include "ferryblas_error.h"
#include "process/files.h"
#include "support/catch.h"
#include "tuning/integer_kernels.h"
#include "tuning/rates.h"

namespace ferryblas::tuning {
namespace {

// As the first release wrote it. Every later one must read this.
const std::string version1 = R"(# ferryblas tuning for A GPU, driver 1.0
version = 1
single.tensor = 0
single.width = 4
single.vectors = 2
single.columns = 8
single.group_m = 16
single.group_n = 8
single.step = 16
single.staged = 1
single.swath = 4
double.tensor = 90
double.width = 2
double.vectors = 4
double.columns = 4
double.group_m = 8
double.group_n = 16
double.step = 8
double.staged = 0
double.swath = 16
ring_kib = 16384
cached_stores = 1
chunk_kib = 2048
panels = 12
narrowest_panel = 256
widest_panel = 2048
piece_kib = 9000
)";
const Tuning in_version1{{{{0, 4, 2, 8, 16, 8, 16, 1, 4}, {90, 2, 4, 4, 8, 16, 8, 0, 16}}},
                         16384,
                         1,
                         2048,
                         12,
                         256,
                         2048,
                         9000,
                         80};

device::Description a_gpu() {
  device::Description gpu;
  gpu.name = "A GPU";
  gpu.driver = "1.0";
  gpu.is_gpu = true;
  gpu.local_memory = Index{48} * 1024;
  gpu.largest_group = 1024;
  gpu.nvidia_architecture = 90;
  return gpu;
}

std::string edited(const char* pattern, const char* replacement) {
  return std::regex_replace(version1, std::regex(pattern), replacement);
}

std::string complaint(const std::string& text) {
  try {
    parse_profile(text, a_gpu());
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST_CASE("a profile of version 1 opens whole, with the device's best integer kernel") {
  CHECK((parse_profile(version1, a_gpu()) == in_version1));
}

TEST_CASE("a profile of version 2 opens whole, and is what we write") {
  const std::string version2 = edited("version = 1", "version = 2") + "integer_kernel = 61\n";
  Tuning in_version2 = in_version1;
  in_version2.integer_kernel = 61;
  CHECK((parse_profile(version2, a_gpu()) == in_version2));
  CHECK(format_profile(in_version2, a_gpu()) == version2);
}

TEST_CASE("a profile means the same however an editor saved it") {
  for (const std::string& text :
       {edited("\n", "\r\n"), edited("\n", "\r"), edited("\n", " \t\n\n"), edited(" = ", "="),
        edited(" = ", "\xC2\xA0= \xC2\xA0"), edited("\n", " # why\n"), edited("single", "  SINGLE"),
        edited("\n$", ""), "\xEF\xBB\xBF" + version1}) {
    CAPTURE(text);
    CHECK((parse_profile(text, a_gpu()) == in_version1));
  }
}

TEST_CASE("a damaged profile is refused with its cause") {
  const std::pair<std::string, const char*> damages[] = {
      {"", "does not set `version`"},
      {edited("piece_kib.*", ""), "does not set `piece_kib`"},
      {edited("version = 1", "version = 3"), "version 3"},
      {edited("version = 1", "version = 2"), "does not set `integer_kernel`"},
      {version1 + "integer_kernel = 11\n", "no such integer_kernel"},
      {edited("panels = 12", "panels 12"), "line 24"},
      {edited("panels = 12", "panels = 1,2"), "`panels` no whole number: \"1,2\""},
      {edited("panels = 12", "panes = 12"), "`panes`, which is unknown"},
      {version1 + "panels = 3\n", "set already"},
      {edited("single.width = 4", "single.width = 3"), "in single precision"},
      {edited("single.step = 16", "single.step = 64"), "local memory"},
      {edited("ring_kib = 16384", "ring_kib = 1048576"), "ring_kib"},
      {edited("widest_panel = 2048", "widest_panel = 9223372036854775807"), "1 to 1048576"},
      {edited("cached_stores = 1", "cached_stores = 2"), "cached_stores"},
      {std::string("\xFF\xFE#\0", 4), "UTF-8"}};
  for (const auto& [text, cause] : damages) {
    INFO(complaint(text) << " should mention " << cause);
    CHECK(complaint(text).find(cause) != std::string::npos);
  }
}

TEST_CASE("every value of a profile is bounded") {
  const std::regex setting("([a-z_.]+) = \\d+");
  for (std::sregex_iterator line(version1.begin(), version1.end(), setting), end; line != end;
       ++line) {
    for (const char* value : {"-1", "2097152", "4611686018427387904", "99999999999999999999"}) {
      CAPTURE(line->str(), value);
      CHECK(complaint(edited(line->str().c_str(), (line->str(1) + " = " + value).c_str())) != "");
    }
  }
}

TEST_CASE("rates are kept, unless their file is damaged or the device later proves much faster") {
  const std::string usual_cache = cache_folder().parent_path();
  std::string cache = std::filesystem::temp_directory_path() / "ferryblas-test-XXXXXX";
  setenv("XDG_CACHE_HOME", mkdtemp(cache.data()), 1);
  const auto rates = [](const char* key, double measured) {
    return remembered_rates(key, 2, [=] { return std::vector{measured, 2 * measured}; });
  };
  CHECK(rates("one card", 4e13) == std::vector{4e13, 8e13});
  CHECK(rates("another", 5) == std::vector{5.0, 10.0});
  CHECK(rates("one card", 1) == std::vector{4e13, 8e13});
  CHECK(rates("another", 50) == std::vector{5.0, 10.0});
  for (const auto& [measured, kept] : {std::pair(1., 5.), {6., 5.}, {50., 50.}}) {
    for (const auto& file : std::filesystem::directory_iterator(cache_folder() / "products"))
      last_write_time(file, last_write_time(file) - std::chrono::hours(2));
    CHECK(rates("another", measured) == std::vector{kept, 2 * kept});
  }
  for (const auto& file : std::filesystem::directory_iterator(cache_folder() / "products"))
    resize_file(file, file_size(file) - 3);
  CHECK(rates("one card", 3) == std::vector{3.0, 6.0});
  std::filesystem::remove_all(cache);
  setenv("XDG_CACHE_HOME", usual_cache.c_str(), 1);
}

TEST_CASE("each card gets the best integer kernel that it has, and plain integers last") {
  const auto numbers = [](const char* name, int architecture, bool has_extension = false) {
    device::Description card = a_gpu();
    card.name = name;
    card.nvidia_architecture = architecture;
    card.has_integer_dot = has_extension;
    std::vector<Index> found;
    for (const IntegerKernel& kernel : integer_kernels(card)) found.push_back(kernel.number);
    return found;
  };
  CHECK(numbers("RTX 4090", 89) == std::vector<Index>{80, 75, 61, 0});
  CHECK(numbers("T4", 75) == std::vector<Index>{75, 61, 0});
  CHECK(numbers("GTX 1080", 61) == std::vector<Index>{61, 0});
  CHECK(numbers("gfx1100", 0) == std::vector<Index>{11, 0});
  CHECK(numbers("gfx1030", 0) == std::vector<Index>{9, 0});
  CHECK(numbers("gfx803", 0) == std::vector<Index>{0});
  CHECK(numbers("Arc B580", 0, true) == std::vector<Index>{1, 0});
}

TEST_CASE("every device can run its default tuning") {
  device::Description device = a_gpu();
  device.is_gpu = GENERATE(false, true);
  device.shares_host_memory = GENERATE(false, true);
  device.local_memory = GENERATE(1024, 16384, 65536);
  device.largest_group = GENERATE(1, 64, 256);
  device.float_vector_width = GENERATE(0, 8, 16);
  device.nvidia_architecture = GENERATE(0, 80, 89);
  CHECK(objection(default_tuning(device), device).value_or("") == "");
}

// Speed peaks at 7. Odd numbers below 4 do not work.
cli::Search<int> hill() {
  return {[](int x) {
            return std::vector{x - 1, x + 1, x + 2};
          },
          [](int x) { return x < 4 && x % 2 != 0 ? 0.0 : 20.0 - std::abs(x - 7); }};
}

TEST_CASE("the search climbs past candidates that do not work") {
  const auto outcome = hill().climb(0, std::chrono::steady_clock::time_point::max());
  CHECK(outcome.best == 7);
  CHECK(outcome.at_start == 13);
  CHECK(outcome.at_end == 20);
}

TEST_CASE("the search stops at its deadline, once something works") {
  const std::chrono::steady_clock::time_point past;
  CHECK(hill().climb(4, past).best == 4);
  CHECK(hill().climb(3, past).best == 2);
}

}  // namespace
}  // namespace ferryblas::tuning
