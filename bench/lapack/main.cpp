// Times LAPACK's solvers from host arrays to a host result, beside their peers.
#include <getopt.h>
#include <unistd.h>

#include <cstdio>
#include <ctime>
#include <map>
#include <vector>

#include "core/text.h"
#include "libraries.h"

using namespace ferryblas;
using namespace ferryblas::bench;

namespace {

constexpr const char* usage = R"(Usage: bench_lapack [OPTION...]
  --routines LIST   of getrf, potrf, sytrf, geqrf, gelsd, syevd, gesdd and geev
                    (default getrf,potrf)
  --types LETTERS   of s, d, c and z (default d)
  --sizes LIST      such as 4096,200000x500; a routine skips shapes that it lacks (default 1024)
  --libraries LIST  of device and auto, which are ferryblas's modes, cusolver and openblas
                    (default device,cusolver,openblas)
  --repeats N       calls for each figure (default 3); OpenBLAS stops after a second
  --median          give their median, and not the best
  --turns N         the libraries take turns so often, and each one's best counts (default 1)
  --patience N      leave OpenBLAS out where it would take over N seconds (default 10)
  --on-error WORD   throw (default), or host, as under the launcher
  --ferryblas FILE  the library (default: libferryblas.so in ../lib, seen from this program)
)";

enum class Entrant { device, automatic, cusolver, openblas };
constexpr std::array entrant_names{"device", "auto", "cusolver", "openblas"};

struct Options {
  std::vector<std::string> routines{"getrf", "potrf"};
  std::string types = "d";
  std::vector<std::string> sizes{"1024"};
  std::vector<std::string> libraries{"device", "cusolver", "openblas"};
  int repeats = 3;
  bool gives_median = false;
  int turns = 1;
  int patience = 10;
  std::string on_error = "throw";
  std::string ferryblas = "$ORIGIN/../lib/libferryblas.so";
};

[[noreturn]] void refuse(std::string_view text, const char* wanted) {
  throw std::runtime_error(in_quotes(text) + " is not " + wanted + "; see --help");
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> items;
  for (std::size_t end = 0; end != text.npos; text.remove_prefix(end == text.npos ? 0 : end + 1)) {
    end = text.find(separator);
    items.push_back(lower_case(trimmed(text.substr(0, end))));
  }
  return items;
}

int positive(std::string_view text) {
  const int number = parse_number<int>(trimmed(text)).value_or(0);
  if (number < 1) refuse(text, "a positive whole number");
  return number;
}

template <class Enum>
Enum one_of(const auto& names, const std::string& name, const char* wanted) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) refuse(name, wanted);
  return static_cast<Enum>(found - names.begin());
}

Options parse(int argc, char** argv) {
  constexpr std::array<option, 12> known{{{"routines", required_argument, nullptr, 'r'},
                                          {"types", required_argument, nullptr, 't'},
                                          {"sizes", required_argument, nullptr, 's'},
                                          {"libraries", required_argument, nullptr, 'l'},
                                          {"repeats", required_argument, nullptr, 'n'},
                                          {"median", no_argument, nullptr, 'm'},
                                          {"turns", required_argument, nullptr, 'u'},
                                          {"patience", required_argument, nullptr, 'p'},
                                          {"on-error", required_argument, nullptr, 'e'},
                                          {"ferryblas", required_argument, nullptr, 'f'},
                                          {"help", no_argument, nullptr, 'h'}}};
  Options options;
  for (int key = 0; (key = getopt_long(argc, argv, "h", known.data(), nullptr)) != -1;) {
    switch (key) {
      case 'r': options.routines = split(optarg, ','); break;
      case 't': options.types = lower_case(trimmed(optarg)); break;
      case 's': options.sizes = split(optarg, ','); break;
      case 'l': options.libraries = split(optarg, ','); break;
      case 'n': options.repeats = positive(optarg); break;
      case 'm': options.gives_median = true; break;
      case 'u': options.turns = positive(optarg); break;
      case 'p': options.patience = positive(optarg); break;
      case 'e': options.on_error = optarg; break;
      case 'f': options.ferryblas = optarg; break;
      default: std::fputs(usage, key == 'h' ? stdout : stderr); std::exit(key == 'h' ? 0 : 2);
    }
  }
  if (optind < argc) refuse(argv[optind], "an option");
  std::erase(options.types, ',');
  return options;
}

std::vector<Case> cases_of(const Options& options) {
  std::vector<Case> cases;
  for (const std::string& name : options.routines) {
    const auto routine = one_of<Routine>(routine_names, name, "a routine");
    for (const char letter : options.types) {
      const auto type = one_of<Type>(std::array{"s", "d", "c", "z"}, {letter}, "a type");
      for (const std::string& size : options.sizes) {
        const auto extents = split(size, 'x');
        if (extents.size() > 2) refuse(size, "a size");
        const Case c{routine, type, positive(extents.front()), positive(extents.back())};
        if (c.m == c.n || !(c.is_mirrored() || routine == Routine::geev)) cases.push_back(c);
      }
    }
  }
  if (cases.empty()) throw std::runtime_error("these options leave nothing to time");
  return cases;
}

// OpenBLAS's threads spin for a while after a call, and would slow the next library.
void wait_for_quiet() {
  for (int attempt = 0; attempt < 50; ++attempt) {
    const std::clock_t before = std::clock();
    usleep(15'000);
    if (std::clock() - before < CLOCKS_PER_SEC / 200) return;
  }
}

// Of one library, over its turns.
struct Result {
  std::optional<Timing> best;
  double worst_error = 0;  // as a share of the bound
  bool is_right = true;

  void add(const std::optional<Timing>& timing, const Problem& solved) {
    if (!timing) return;
    if (!best || timing->seconds < best->seconds) best = timing;
    const double error = solved.error() / solved.tolerance();
    worst_error = std::max(worst_error, error);
    is_right = is_right && error <= 1;
  }
};

class Race {
 public:
  explicit Race(const Options& options) : options_(options) {
    for (const std::string& name : options.libraries) {
      entrants_.push_back(one_of<Entrant>(entrant_names, name, "a library"));
    }
    std::printf("host: %s, %d threads\n", openblas_.call<const char*>("openblas_get_config"),
                openblas_.call<int>("openblas_get_num_threads"));
    if (has(Entrant::device) || has(Entrant::automatic)) open_ferryblas();
    try {
      if (has(Entrant::cusolver)) std::printf("cuSOLVER: %s\n", cusolver_version().c_str());
    } catch (const std::runtime_error& absence) {
      std::printf("cuSOLVER: left out, since %s\n", absence.what());
      std::erase(entrants_, Entrant::cusolver);
    }
    std::printf("ms, %s of %d; in brackets, without the transfers\n%-22s",
                options.gives_median ? "median" : "best", options.repeats, "");
    for (const Entrant entrant : entrants_)
      std::printf(" %20s", entrant_names[static_cast<int>(entrant)]);
    std::printf(" %11s\n", "error/bound");
  }

  // Prints one row, and returns whether all its results are right.
  bool run(const Case& c) {
    std::printf("%-6s %6td x %-6td", name_of(c).c_str(), c.m, c.n);
    Problem problem(c);
    std::vector<Result> results(entrants_.size());
    for (int turn = 0; turn < options_.turns; ++turn) {
      for (auto result = results.begin(); const Entrant entrant : entrants_) {
        result++->add(time(entrant, problem), problem);
      }
    }
    double worst = 0;
    for (const auto& [timing, error, is_right] : results) {
      std::printf(" %20s", ((is_right ? "" : "WRONG ") + text_of(timing)).c_str());
      worst = std::max(worst, error);
    }
    std::printf(" %11.2g\n", worst);
    std::fflush(stdout);
    return std::ranges::all_of(results, &Result::is_right);
  }

 private:
  bool has(Entrant entrant) const { return std::ranges::count(entrants_, entrant) > 0; }

  void open_ferryblas() {
    ours_.emplace(options_.ferryblas);
    if (ours_->call<int>("ferryblas_set", "on_error", options_.on_error.c_str()) != 0) std::exit(2);
    if (ours_->call<int>("ferryblas_open_device", options_.types.c_str()) != 0) std::exit(1);
    std::printf("device: %s\n", ours_->call<const char*>("ferryblas_device_name"));
  }

  Call prepare(Entrant entrant, Problem& problem) const {
    if (entrant == Entrant::cusolver) return cusolver_call(problem);
    if (entrant == Entrant::openblas) return lapack_call(openblas_, problem);
    ours_->call("ferryblas_set", "mode", entrant_names[static_cast<int>(entrant)]);
    ours_->call("ferryblas_reset_counts");
    return lapack_call(*ours_, problem);
  }

  std::optional<Timing> time(Entrant entrant, Problem& problem) {
    const bool is_host = entrant == Entrant::openblas;
    const auto terms = static_cast<double>(problem.m * problem.n * problem.rank());
    double& host_rate = host_rates_[name_of(problem)];
    if (is_host && host_rate > 0 && terms > options_.patience * host_rate) return std::nullopt;
    const Call call = prepare(entrant, problem);
    if (!call) return std::nullopt;
    wait_for_quiet();
    std::vector<Timing> timings;
    double total = 0;
    while (std::ssize(timings) < options_.repeats && !(is_host && total > 1)) {
      problem.restore();
      timings.push_back(call());
      total += timings.back().seconds;
    }
    if (entrant == Entrant::device &&
        ours_->call<std::uint64_t>("ferryblas_kernel_launches") == 0) {
      throw std::runtime_error("no kernel ran");
    }
    std::ranges::sort(timings, {}, &Timing::seconds);
    if (is_host) host_rate = std::max(host_rate, terms / timings[0].seconds);
    return timings[options_.gives_median ? (timings.size() - 1) / 2 : 0];
  }

  static std::string text_of(const std::optional<Timing>& timing) {
    if (!timing) return "-";
    std::array<char, 64> text{};
    std::snprintf(text.data(), text.size(), timing->resident > 0 ? "%.5g (%.4g)" : "%.5g",
                  1e3 * timing->seconds, 1e3 * timing->resident);
    return text.data();
  }

  const Options& options_;
  std::vector<Entrant> entrants_;
  Library openblas_{"libopenblas.so.0"};
  std::optional<Library> ours_;
  std::map<std::string, double> host_rates_;  // m n min(m, n) a second, by routine
};

}  // namespace

int main(int argc, char** argv) try {
  const Options options = parse(argc, argv);
  const std::vector<Case> cases = cases_of(options);
  Race race(options);
  bool all_right = true;
  for (const Case& c : cases) all_right = race.run(c) && all_right;
  return all_right ? 0 : 1;
} catch (const std::exception& error) {
  std::fflush(stdout);
  std::fprintf(stderr, "\nbench_lapack: %s\n", error.what());
  return 1;
}
