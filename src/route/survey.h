// Measuring both routes, and keeping the result for the next process.
#pragma once

#include <filesystem>

#include "host/library.h"
#include "route/model.h"

namespace ferryblas::route {

inline constexpr double usual_opening = 0.4;  // in seconds

// In a hurry, what earlier processes found is taken on trust: the GPU's driver, and a fresh survey.
enum class Haste : unsigned char { none, hurry };

struct Survey {
  bool has_gpu = false;  // that computes in this type; if not, `machine` is only the guess
  double opening = 0;    // seconds that it took to get here
  Machine machine{};
  Index measured_at = 0;  // or 0 if other processes were opening the GPU meanwhile

  // Whether another process may go by it, and measure nothing.
  bool is_fresh() const;
};

// The variables that decide which GPUs this process sees.
std::string visible_gpus();

// A good GPU beside an ordinary host, for as long as nothing is known.
Survey guess_survey(const host::Library& library);

// Where processes that use the machine as this one does leave their survey.
class SurveyFile {
 public:
  SurveyFile(const host::Library& library, Type type);

  // Nothing if the devices or the host BLAS may have changed since it was written.
  std::optional<Survey> read() const;
  void write(const Survey& survey) const;

 private:
  std::filesystem::path path_;
  std::string heading_;
};

// Machine::host_multiply, at the library's present number of threads.
double measure_host(const host::Library& library, Type type);

// Builds those of the kernels that this process has not.
void warm_up(Type type, Kernels needed);

// Whether an opening in a hurry, with no device named, would load one driver, which brings in none
// of the libraries that a program might ship. That is known only of NVIDIA's.
bool is_driver_self_contained(Type type);

// Loads the OpenCL drivers. If there is a GPU, opens it, builds the kernels for products, and
// returns true.
bool open_gpu(Type type, Haste haste);

// Puts the rates of that GPU into `survey`.
void measure_device(Type type, Survey& survey);

// A user who holds the host BLAS to so many threads wants no more of ours. 0 if it cannot say.
inline Index copy_thread_limit(const host::Library& library) {
  return library.count_threads != nullptr ? library.threads() : 0;
}

}  // namespace ferryblas::route
