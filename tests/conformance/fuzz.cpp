// Checks random calls against Netlib's reference until its time is up.

#include <getopt.h>

#include <chrono>
#include <iostream>

#include "core/text.h"
#include "harness/check.h"
#include "harness/draw.h"
#include "harness/inputs.h"
#include "harness/libraries.h"

using namespace conformance;

namespace {

constexpr const char* usage =
    "Usage: fuzz_blas [--seed N] [--seconds N] [--max-size N] [--only TEXT] [--max-faults N]\n"
    "       fuzz_blas --case 'cblas_dgemm m=3 n=4 k=5'\n"
    "--only keeps the routines whose names contain TEXT. FERRYBLAS_MODE chooses the route.\n";

struct Options {
  int seed = 1, seconds = 60, max_size = 200, max_faults = 10;
  std::string only, case_text;
};

int whole_number(const char* text, int smallest) {
  const auto number = ferryblas::parse_number<int>(ferryblas::trimmed(text));
  if (!number || *number < smallest) {
    throw std::invalid_argument("'" + std::string(text) + "' is not a whole number from " +
                                std::to_string(smallest) + " up\n" + usage);
  }
  return *number;
}

Options parse_options(int argc, char** argv) {
  const option known[] = {{"seed", required_argument, nullptr, 's'},
                          {"seconds", required_argument, nullptr, 't'},
                          {"max-size", required_argument, nullptr, 'm'},
                          {"max-faults", required_argument, nullptr, 'f'},
                          {"only", required_argument, nullptr, 'o'},
                          {"case", required_argument, nullptr, 'c'},
                          {}};
  Options options;
  for (int letter = 0; (letter = getopt_long(argc, argv, "", known, nullptr)) != -1;) {
    switch (letter) {
      case 's': options.seed = whole_number(optarg, 0); break;
      case 't': options.seconds = whole_number(optarg, 1); break;
      case 'm': options.max_size = whole_number(optarg, 1); break;
      case 'f': options.max_faults = whole_number(optarg, 1); break;
      case 'o': options.only = ferryblas::lower_case(ferryblas::trimmed(optarg)); break;
      case 'c': options.case_text = optarg; break;
      default: throw std::invalid_argument(usage);
    }
  }
  if (optind != argc) throw std::invalid_argument(usage);
  return options;
}

int replay(const std::string& case_text) {
  const std::string fault = fault_in(case_text);
  std::cout << (fault.empty() ? "Right.\n" : fault) << route_description() << '\n';
  return fault.empty() ? 0 : 1;
}

int fuzz(const Options& options) {
  std::vector<std::vector<Case>> choices;
  for (const Entry& entry : entries()) {
    if (entry.name.find(options.only) != std::string::npos) {
      choices.push_back(flag_combinations(entry));
    }
  }
  if (choices.empty()) throw std::invalid_argument("no routine's name contains " + options.only);

  Random random(options.seed);
  const auto any_of = [&](const auto& list) -> auto& {
    return list[random.below(static_cast<Index>(list.size()))];
  };
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(options.seconds);
  Index cases = 0, faults = 0;
  for (; std::chrono::steady_clock::now() < end && faults < options.max_faults; ++cases) {
    const Case c = draw_case(any_of(any_of(choices)), random, options.max_size);
    const std::string fault = fault_in(c, inputs_of(c));
    std::cout << fault << std::flush;
    faults += fault.empty() ? 0 : 1;
  }
  std::cout << cases << " cases, " << faults << " faults, seed " << options.seed << "; "
            << route_description() << '\n';
  return faults == 0 ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) try {
  const Options options = parse_options(argc, argv);
  return options.case_text.empty() ? fuzz(options) : replay(options.case_text);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
