// `ferryblas tune`: searches for the tuning that suits the device, and saves it as its profile.
#include <unistd.h>

#include <CLI/App.hpp>
#include <cstdio>

#include "cli/commands.h"
#include "cli/tune_search.h"
#include "cli/tune_trials.h"
#include "process/files.h"
#include "tuning/profile.h"

namespace ferryblas::cli {
namespace {

using tuning::Tuning;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

class Tuner {
 public:
  explicit Tuner(Seconds budget) : budget_(budget) {}

  void run() {
    const auto path = tuning::profile_path(device_);
    if (!path.is_absolute())
      throw Error("there is no place for a profile: set HOME or XDG_CONFIG_HOME");
    std::printf("Tuning %s for up to about %.0f s\n\n%-28s %12s %12s\n", device_.name.c_str(),
                budget_.count(), "GFLOP/s", "before", "after");
    const Type widest = device_.has_double ? Type::d : Type::s;
    double rate = tune_kernel(Type::s, 0.35);
    if (widest == Type::d) rate = tune_kernel(Type::d, 0.7);
    if (device_.is_gpu) choose_integer_kernel();
    climb(
        "host to host", 1, [&](const Tuning& from) { return with_other_pipeline(from, device_); },
        pipeline_trial(context_, widest, rate));

    std::printf("\nTrials: %d, of which %d did not build or run and %d gave wrong results\n",
                trials_, failed_, wrong_);
    if (!write_private_file(path, format_profile(tuning_, device_))) {
      throw Error("cannot write " + path.string() + ", which should hold:\n" +
                  format_profile(tuning_, device_));
    }
    std::printf("Saved %s\n", path.c_str());
  }

 private:
  using Trial = std::function<double(const Tuning&)>;

  // The portable kernel, and then the tensor-core one against it. Returns the better rate.
  double tune_kernel(Type type, double share) {
    const std::string precision = type == Type::s ? "single" : "double";
    const Trial trial = [type, kernel = KernelTrial(context_, type)](const Tuning& tuning) mutable {
      return kernel(tuning.kernel(type));
    };
    tuning::KernelShape& shape = tuning_.kernel(type);
    shape.tensor = 0;
    const double portable = climb(
        precision + ", portable kernel", share,
        [&](const Tuning& from) { return with_other_kernel(from, type, device_); }, trial);

    const tuning::KernelShape usual = tuning::default_tuning(device_).kernel(type);
    if (usual.tensor == 0) return portable;
    Tuning with_tensor = tuning_;
    with_tensor.kernel(type).tensor = usual.tensor;
    with_tensor.kernel(type).swath = usual.swath;  // which matters at sizes too large to try
    const double tensor = speed(trial, with_tensor);
    report(precision + ", tensor cores", tensor, tensor);
    if (tensor > portable) tuning_ = with_tensor;
    return std::max(tensor, portable);
  }

  // Each that the device should have is timed, and the fastest kept.
  void choose_integer_kernel() {
    KernelTrial trial(context_, Type::d);
    double before = 0;
    double best = 0;
    const Index former = tuning_.integer_kernel;
    for (const tuning::IntegerKernel& kernel : tuning::integer_kernels(device_)) {
      const double rate = speed(
          [&](const Tuning& tuning) { return trial(tuning.kernel(Type::d), kernel); }, tuning_);
      if (kernel.number == former) before = rate;
      if (rate <= best) continue;
      best = rate;
      tuning_.integer_kernel = kernel.number;
    }
    report("double, from integers", before, best);
  }

  // Improves the tuning until that share of the budget is spent.
  double climb(const std::string& stage, double share,
               const std::function<std::vector<Tuning>(const Tuning&)>& neighbours,
               const Trial& trial) {
    const Search<Tuning> search{neighbours,
                                [&](const Tuning& tuning) { return speed(trial, tuning); }};
    const auto outcome =
        search.climb(tuning_, start_ + duration_cast<Clock::duration>(share * budget_));
    report(stage, outcome.at_start, outcome.at_end);
    if (outcome.at_end == 0)
      throw Error("no candidate worked, so nothing is saved. " + last_failure_);
    tuning_ = outcome.best;
    return outcome.at_end;
  }

  double speed(const Trial& trial, const Tuning& tuning) {
    draw_bar();
    ++trials_;
    try {
      return trial(tuning);
    } catch (const Error& error) {
      ++failed_;
      last_failure_ = error.what();
    } catch (const WrongResult&) {
      ++wrong_;
    }
    return 0;
  }

  void draw_bar() const {
    constexpr int width = 40;
    const Seconds spent = Clock::now() - start_;
    const std::string bar(std::min(width, static_cast<int>(width * (spent / budget_))), '#');
    std::fflush(stdout);
    if (has_terminal_)
      std::fprintf(stderr, "\r[%-*s] %.0f s, %d trials", width, bar.c_str(), spent.count(),
                   trials_);
  }

  void report(const std::string& stage, double before, double after) const {
    if (has_terminal_) std::fputs("\r\033[K", stderr);
    std::printf("%-28s %12.1f %12.1f\n", stage.c_str(), before / 1e9, after / 1e9);
  }

  Clock::time_point start_ = Clock::now();
  Seconds budget_;
  bool has_terminal_ = isatty(STDERR_FILENO) != 0;
  runtime::Context& context_ = runtime::Context::serving(Type::s);
  const device::Description& device_ = context_.device().description();
  Tuning tuning_ = context_.tuning();
  int trials_ = 0;
  int failed_ = 0;
  int wrong_ = 0;
  std::string last_failure_;
};

}  // namespace

void define_tune(CLI::App& command) {
  const CLI::Option* seconds = command.add_option("--seconds", "The time budget")
                                   ->type_name("N")
                                   ->default_str("120")
                                   ->check(CLI::Range(1, 86400));
  command.callback([seconds] { Tuner(Seconds(seconds->as<int>())).run(); });
}

}  // namespace ferryblas::cli
