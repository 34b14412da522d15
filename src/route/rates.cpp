#include "route/rates.h"

#include <unistd.h>

#include <cstdlib>
#include <sstream>

#include "host/fortran.h"
#include "process/cores.h"
#include "process/files.h"
#include "process/node.h"
#include "stats/clock.h"

namespace ferryblas::route {
namespace {

// Operations a second of one thread of a tuned BLAS.
constexpr double usual_core = 40e9;

// A host's threads can stall for whole time slices as they wake, so no less than this is believed.
// A host that really is slower shows it in its first calls.
constexpr double slowest_core = 16e9;

// Grows the product until it takes a few milliseconds. Noise only adds time, so the best counts.
// It calls gemm directly, and so needs no more of the thread's stack than the program's own calls.
template <class T>
double time_products(const host::Library& library, T zero) {
  const auto threads = static_cast<double>(library.threads());
  double rate = library.is_tuned ? slowest_core : 0;
  double best = 0;
  for (Index n = 128; n <= 1024 && best < 2e-3; n *= 2) {
    const std::vector<T> a(n * n, Real<T>{1} / 3);
    std::vector<T> c(n * n);
    best = std::numeric_limits<double>::infinity();
    for (int repeat = 0; repeat < 3; ++repeat) {
      const Index start = now();
      host::call_fortran(library.gemm[static_cast<int>(type_of<T>)], 'N', 'N', n, n, n, T{1},
                         a.data(), n, a.data(), n, zero, c.data(), n);
      best = std::min(best, in_seconds(now() - start));
    }
    const auto terms = static_cast<double>(n * n * n);
    rate = std::max(
        rate, terms * operations_per_term<T> / best / threads / host_efficiency(terms, threads));
  }
  return rate;
}

// The file is these numbers, so another double among the rates needs no change here.
using Figures = std::array<double, sizeof(MachineRates) / sizeof(double)>;

}  // namespace

MachineRates guessed_rates(const host::Library& library) {
  const auto threads = static_cast<double>(library.threads());
  const Index limit = copy_thread_limit(library);
  const Index copiers = limit > 0 ? std::min(limit, available_cores()) : available_cores();
  return {.device = {100e-6, 40e9, 40e9, std::min(5e9 * static_cast<double>(copiers), 40e9), 10e12},
          .compute_units = 64,
          .host_multiply = library.is_tuned ? usual_core * threads : 10e9,
          .host_threads = threads};
}

MachineRates nominal_rates(const device::Description& gpu, Type type) {
  constexpr double link = 12e9;  // PCIe 3 x16
  const auto cores = static_cast<double>(sysconf(_SC_NPROCESSORS_CONF));
  // Intel counts execution units, of which eight do the work of another vendor's compute unit.
  const double units = gpu.vendor == device::Vendor::intel ? 0.125 : 1;
  return {.device = {100e-6, link, link, link, device::nominal_rate(gpu, is_double(type))},
          .compute_units = units * static_cast<double>(gpu.compute_units),
          .host_multiply = usual_core * cores * (is_double(type) ? 1 : 2),
          .host_threads = cores};
}

double measure_host_thread(const host::Library& library, Type type) {
  return with_type(type, [&](auto zero) { return time_products(library, zero); });
}

// Other work slows the copies and the round trips, and may soon end. So in company, these two
// figures can only improve on what was believed.
MachineRates measure_device(const device::Description* gpu, Type type, MachineRates believed,
                            bool is_alone) {
  MachineRates found = believed;
  found.compute_units = gpu != nullptr ? static_cast<double>(gpu->compute_units) : 0;
  if (gpu == nullptr) return found;
  found.device = stream::measure(type);
  if (is_alone) return found;
  found.device.copy = std::max(found.device.copy, believed.device.copy);
  found.device.latency = std::min(found.device.latency, believed.device.latency);
  return found;
}

std::filesystem::path rates_file(const host::Library& library, Type type) {
  std::string use = name_of_node() + '\n' + library.path + '\n' + library.kind + '\n' +
                    settings().device + visible_gpus();
  for (const Index count :
       {library.threads(), available_cores(), settings().threads, settings().device_memory,
        node_share().ranks, static_cast<Index>(settings().doubles), Index{sizeof(Figures)}}) {
    use += '\n' + std::to_string(count);
  }
  return cache_folder() / "rates" /
         (letter(type) + ('-' + std::to_string(std::hash<std::string>{}(use))));
}

std::optional<MachineRates> read_rates(const std::filesystem::path& file) {
  const std::string text = read_private_file(file).value_or("");
  std::error_code gone;
  const auto written = std::filesystem::last_write_time(file, gone);
  if (gone || !text.ends_with('\n')) return std::nullopt;
  if (abs(decltype(written)::clock::now() - written) > std::chrono::hours(1)) return std::nullopt;
  std::istringstream numbers(text);
  numbers.imbue(std::locale::classic());
  Figures figures{};
  for (double& figure : figures) numbers >> figure;
  return numbers ? std::optional(std::bit_cast<MachineRates>(figures)) : std::nullopt;
}

void write_rates(const std::filesystem::path& file, const MachineRates& rates) {
  std::ostringstream numbers;
  numbers.imbue(std::locale::classic());
  for (const double figure : std::bit_cast<Figures>(rates)) numbers << figure << '\n';
  write_private_file(file, numbers.str());
}

// A BLAS that was built without threads says nothing of the user's wish, but OMP_NUM_THREADS does.
Index copy_thread_limit(const host::Library& library) {
  if (library.count_threads == nullptr) return 0;
  if (!library.kind.ends_with("SINGLE_THREADED")) return library.threads();
  const char* wish = std::getenv("OMP_NUM_THREADS");
  return wish != nullptr ? std::max(std::strtol(wish, nullptr, 10), 0L) : 0;
}

}  // namespace ferryblas::route
