#include "route/survey.h"

#include <sys/stat.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/registry.h"
#include "core/settings.h"
#include "device/opening.h"
#include "fallback/compute.h"
#include "ferryblas_error.h"
#include "process/cores.h"
#include "process/files.h"
#include "process/node.h"
#include "route/clock.h"
#include "route/device_state.h"

namespace ferryblas::route {
namespace {

// A host's threads can stall for whole time slices, call after call, as they wake. Believing that
// would send the device calls that it loses, with no host call left to show the mistake. A host
// that really is slower than this shows it in its first calls.
double least_believable_rate(const host::Library& library) {
  return library.is_tuned ? 16e9 * static_cast<double>(library.threads()) : 0;
}

// Grows the product until it takes a few milliseconds. Noise only adds time, so the best counts.
template <class T>
double time_products(const host::Library& library, T zero) {
  double rate = least_believable_rate(library);
  double best = 0;
  for (Index n = 128; n <= 1024 && best < 2e-3; n *= 2) {
    const std::vector<T> a(n * n, Real<T>{1} / 3);
    std::vector<T> c(n * n);
    const Matrix<const T> factor{a.data(), n, n, 1, n};
    const Product<T> product{T{1}, factor, factor, zero, {c.data(), n, n, 1, n}};
    best = std::numeric_limits<double>::infinity();
    for (int repeat = 0; repeat < 3; ++repeat) {
      const Index start = now();
      fallback::compute(library, product);
      best = std::min(best, in_seconds(now() - start));
    }
    const double efficiency =
        host_efficiency(static_cast<double>(n * n * n), static_cast<double>(library.threads()));
    rate = std::max(rate, static_cast<double>(cost_of(product).operations) / best / efficiency);
  }
  return rate;
}

// Throws if the drivers could not be asked, which is not to say that they have no GPU.
const device::Description* chosen_gpu(Type type) {
  device::catalog();  // outside the try, for that reason
  try {
    const device::Description& chosen = device::chosen(is_double(type));
    return chosen.is_gpu ? &chosen : nullptr;
  } catch (const Error&) {
    return nullptr;
  }
}

// A device's rates serve every host BLAS of the process.
const stream::Rates& device_rates(const device::Description* gpu, Type type) {
  struct Measured {
    const device::Description* gpu;
    Type type;
    stream::Rates rates;
  };
  static constinit Registry<Measured> known;
  const auto is_wanted = [&](const Measured& m) { return m.gpu == gpu && m.type == type; };
  return known.find_or_add(is_wanted,
                           [&] {
                             return Measured{gpu, type, stream::measure(type)};
                           })
      .rates;
}

// One file for each way in which this machine is used.
std::filesystem::path file_for(const host::Library& library, Type type) {
  std::string use =
      name_of_node() + '\n' + library.path + '\n' + settings().device + visible_gpus();
  for (const Index count : {library.threads(), available_cores(), settings().threads,
                            settings().device_memory, node_share().ranks}) {
    use += '\n' + std::to_string(count);
  }
  return cache_folder() / "rates" /
         (letter(type) + ('-' + std::to_string(std::hash<std::string>{}(use))));
}

// Asking OpenCL what is installed would cost what the cache is there to save. But a new device or
// kernel driver comes with a restart, and a new platform changes the loader's folder.
std::string state_of_machine() {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  struct stat vendors {};
  stat("/etc/OpenCL/vendors", &vendors);
  return "boot " + boot + "\nplatforms " + std::to_string(vendors.st_mtime) + '\n';
}

std::string heading(const host::Library& library) {
  return "ferryblas rates 3\n" + state_of_machine() + "host " + library.kind + '\n';
}

// Where processes note the library of the driver whose GPU they chose among all, and not by name.
class DriverFile {
 public:
  explicit DriverFile(Type type) {
    const std::size_t key = std::hash<std::string>{}(name_of_node() + visible_gpus());
    path_ = cache_folder() / "drivers" / ((is_double(type) ? "d-" : "s-") + std::to_string(key));
  }

  std::string read() const { return read_after_heading(path_, heading_); }
  void write(const std::string& library) const { write_private_file(path_, heading_ + library); }

 private:
  std::filesystem::path path_;
  std::string heading_ = "ferryblas driver 1\n" + state_of_machine();
};

template <class AnySurvey>
auto figures_of(AnySurvey& survey) {
  auto& machine = survey.machine;
  auto& device = machine.device;
  return std::array{&survey.opening,        &device.latency,        &device.upload,
                    &device.download,       &device.copy,           &device.multiply,
                    &machine.compute_units, &machine.host_multiply, &machine.host_threads};
}

}  // namespace

// The clock starts with the machine, and a restart discards the cache.
bool Survey::is_fresh() const {
  constexpr Index an_hour = 3'600'000'000'000;
  return measured_at > 0 && Range{0, an_hour}.contains(now() - measured_at);
}

std::string visible_gpus() {
  std::string choice;
  for (const char* variable :
       {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",
        "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"}) {
    const char* value = std::getenv(variable);
    choice += value != nullptr ? "\n=" + std::string(value) : "\n";
  }
  return choice;
}

// Looking is cheap in the background, so this errs in the device's favour.
Survey guess_survey(const host::Library& library) {
  const auto threads = static_cast<double>(library.threads());
  const Index copying = library.count_threads != nullptr
                            ? std::min(library.threads(), available_cores())
                            : available_cores();
  const double copy = std::min(5e9 * static_cast<double>(copying), 40e9);
  return {.has_gpu = true,
          .opening = usual_opening,
          .machine = {.device = {100e-6, 40e9, 40e9, copy, 10e12},
                      .compute_units = 64,
                      .host_multiply = library.is_tuned ? 40e9 * threads : 10e9,
                      .host_threads = threads}};
}

SurveyFile::SurveyFile(const host::Library& library, Type type)
    : path_(file_for(library, type)), heading_(heading(library)) {}

std::optional<Survey> SurveyFile::read() const {
  const std::string text = read_after_heading(path_, heading_);
  if (!text.ends_with('\n')) return std::nullopt;
  std::istringstream figures(text);
  figures.imbue(std::locale::classic());
  Survey survey;
  figures >> survey.has_gpu >> survey.measured_at;
  for (double* figure : figures_of(survey)) {
    if (!(figures >> *figure) || *figure <= 0) return std::nullopt;
  }
  return survey;
}

void SurveyFile::write(const Survey& survey) const {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << heading_ << survey.has_gpu << ' ' << survey.measured_at;
  for (const double* figure : figures_of(survey)) text << ' ' << *figure;
  write_private_file(path_, text.str() + '\n');
}

double measure_host(const host::Library& library, Type type) {
  return with_type(type, [&](auto zero) { return time_products(library, zero); });
}

void warm_up(Type type, Kernels needed) {
  rehearse(type, needed & ~warm_kernels(type));
  note_device_success(type, needed);
}

bool is_driver_self_contained(Type type) {
  const std::filesystem::path driver = DriverFile(type).read();
  return driver.filename().native().starts_with("libnvidia-opencl.so") &&
         device::may_bypass_loader();
}

// Opening a GPU may show that it does not work, and so change the choice.
bool open_gpu(Type type, Haste haste) {
  const DriverFile file(type);
  device::expect_gpu_in(haste == Haste::hurry ? file.read() : "");
  if (chosen_gpu(type) != nullptr) device::open(is_double(type));
  const device::Description* gpu = chosen_gpu(type);
  if (settings().device.empty() && (gpu == nullptr || !gpu->bypasses_loader))
    file.write(gpu != nullptr ? driver_library_of(*gpu) : "");
  if (gpu == nullptr) return false;
  stream::equip(type);
  warm_up(type, kernels::product);
  return true;
}

void measure_device(Type type, Survey& survey) {
  const device::Description* gpu = chosen_gpu(type);
  survey.machine.device = device_rates(gpu, type);
  survey.machine.compute_units = static_cast<double>(gpu->compute_units);
}

}  // namespace ferryblas::route
