// `ferryblas check`: runs every kernel on the device, and compares its answer with a plain loop's.
#include "cli/check.h"

#include <sys/utsname.h>

#include <CLI/App.hpp>
#include <chrono>
#include <cstdio>

#include "cli/commands.h"
#include "core/text.h"
#include "device/catalog.h"
#include "ferryblas_error.h"
#include "stream/stream.h"

namespace ferryblas::cli {
namespace {

using Clock = std::chrono::steady_clock;

// In units of the last place. Right answers stay under a tenth of it.
constexpr double tolerance = 2000;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Not on a device that has none, and takes only the products that it can make from integers.
bool needs_double(Type type) { return is_double(type) && !stream::device_lacks_doubles(); }

std::vector<Check> checks_of(Type type) {
  std::vector<Check> checks = blas_checks(type);
  if (is_double(type) && !needs_double(type)) return checks;
  for (const auto& family : lapack::self_check::families) {
    checks.push_back({family.check.routines,
                      [=] { return family.check.run(type, lapack::self_check::full_order); }});
  }
  return checks;
}

// False if there is no device for the type.
bool print_heading(Type type) {
  std::printf("\nType %c: ", letter(type));
  std::fflush(stdout);
  std::size_t index = 0;
  try {
    index = device::choose(needs_double(type)).index;
  } catch (const Error& error) {
    std::printf("not checked, since %s\n", error.what());
    return false;
  }
  std::string kernel;
  try {
    kernel = stream::kernel_in_use(type);
  } catch (const Error&) {
    kernel = "none";  // the checks say why
  }
  std::printf("device %zu; multiply kernel: %s\n", index, kernel.c_str());
  return true;
}

bool passes(const Check& check, Type type) {
  const auto start = Clock::now();
  try {
    const double ulps = check.run() / (is_double(type) ? 0x1p-52 : 0x1p-23);
    const bool is_right = ulps <= tolerance;
    std::printf("%-6s error %.3g ulp, %.1f s\n", is_right ? "ok" : "WRONG", ulps,
                seconds_since(start));
    return is_right;
  } catch (const Error& error) {
    std::printf("FAILED %s\n", error.what());
    return false;
  }
}

void check_types(const std::string& letters) {
  const auto start = Clock::now();
  utsname system{};
  uname(&system);
  std::printf("ferryblas " FERRYBLAS_VERSION " on %s %s, %s\n", system.sysname, system.release,
              system.machine);
  print_devices();
  int count = 0;
  int failures = 0;
  for (const Type type : {Type::s, Type::d, Type::c, Type::z}) {
    if (letters.find(letter(type)) == letters.npos || !print_heading(type)) continue;
    const std::vector<Check> checks = checks_of(type);
    for (int done = 0; const Check& check : checks) {
      // The name comes first, so that it is there if the driver crashes.
      std::printf("  %2d/%zu  %-30s ", ++done, checks.size(), check.routines);
      std::fflush(stdout);
      failures += passes(check, type) ? 0 : 1;
      ++count;
    }
  }
  std::printf("\n%d of %d checks passed, in %.0f s.\n", count - failures, count,
              seconds_since(start));
  std::fflush(stdout);
  if (count == 0) throw Error("nothing could be checked");
  if (failures > 0) {
    throw Error("do not use this device, and please paste all of the above into a bug report");
  }
}

}  // namespace

void define_check(CLI::App& command) {
  const CLI::Option* types = command.add_option("--types", "The types to check")
                                 ->type_name("LETTERS")
                                 ->default_str("sdcz");
  command.callback([=] {
    const std::string letters = lower_case(types->as<std::string>());
    if (letters.find_first_of("sdcz") == letters.npos ||
        letters.find_first_not_of("sdcz, ") != letters.npos) {
      throw CLI::ValidationError("--types takes some of the letters s, d, c and z");
    }
    check_types(letters);
  });
}

}  // namespace ferryblas::cli
