#include "route/rates.h"

#include <unistd.h>

#include "host/fortran.h"
#include "process/cores.h"
#include "process/files.h"
#include "process/node.h"
#include "resident/timing.h"
#include "tuning/integer_kernels.h"

namespace ferryblas::route {
namespace {

// Operations a second of one thread of a tuned BLAS.
constexpr double usual_core = 40e9;

// A host's threads can stall for whole time slices as they wake, so no less than this is believed.
// A host that really is slower shows it in its first calls.
constexpr double slowest_core = 16e9;

// The file is these numbers, so another double among the rates needs no change here.
using Figures = std::array<double, sizeof(MachineRates) / sizeof(double)>;

}  // namespace

MachineRates guessed_rates(const host::Library& library) {
  const auto threads = static_cast<double>(library.threads());
  const Index limit = library.copy_thread_limit();
  const Index copiers = limit > 0 ? std::min(limit, available_cores()) : available_cores();
  return {
      .device = {100e-6, 40e9, 40e9, std::min(5e9 * static_cast<double>(copiers), 40e9), {10e12}},
      .compute_units = 64,
      .host_multiply = library.is_tuned ? usual_core * threads : 10e9,
      .host_threads = threads};
}

MachineRates nominal_rates(const device::Description& gpu, Type type) {
  constexpr double link = 12e9;  // PCIe 3 x16
  const auto cores = static_cast<double>(sysconf(_SC_NPROCESSORS_CONF));
  // Intel counts execution units, of which eight do the work of another vendor's compute unit.
  const double units = gpu.vendor == device::Vendor::intel ? 0.125 : 1;
  return {.device = {100e-6, link, link, link, {tuning::nominal_product_rate(gpu, type)}},
          .compute_units = units * static_cast<double>(gpu.compute_units),
          .host_multiply = usual_core * cores * (is_double(type) ? 1 : 2),
          .host_threads = cores};
}

// Grows the product until it takes a few milliseconds. Noise only adds time, so the best counts.
// It calls gemm directly, and so needs no more of the thread's stack than the program's own calls.
double measure_host_thread(const host::Library& library, Type type) {
  const auto threads = static_cast<double>(library.threads());
  double rate = library.is_tuned ? slowest_core : 0;
  double best = 0;
  for (Index n = 128; n <= 1024 && best < 2e-3; n *= 2) {
    best = with_type(type, [&]<class T>(T zero) {
      std::vector<T> a(n * n, Real<T>{1} / 3), c(n * n);
      return resident::best_time(3, [&] {
        host::call_fortran(library.gemm[static_cast<int>(type)], 'N', 'N', n, n, n, T{1}, a.data(),
                           n, a.data(), n, zero, c.data(), n);
      });
    });
    const auto terms = static_cast<double>(n * n * n);
    const double operations = 2 * terms * static_cast<double>(parts(type) * parts(type));
    rate = std::max(rate, operations / best / threads / host_efficiency(terms, threads));
  }
  return rate;
}

// Other work slows the copies and the round trips, and may soon end. So in company, these two
// figures can only improve on what was believed.
MachineRates measure_device(const device::Description* gpu, Type type, MachineRates rates,
                            bool is_alone) {
  rates.compute_units = gpu != nullptr ? static_cast<double>(gpu->compute_units) : 0;
  if (gpu == nullptr) return rates;
  const stream::Rates believed = std::exchange(rates.device, stream::measure(type));
  if (is_alone) return rates;
  rates.device.copy = std::max(rates.device.copy, believed.copy);
  rates.device.latency = std::min(rates.device.latency, believed.latency);
  return rates;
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
  const std::vector<double> figures = read_figures(file, "");
  if (!is_recent(file) || figures.size() != Figures().size()) return std::nullopt;
  Figures whole{};
  std::ranges::copy(figures, whole.begin());
  return std::bit_cast<MachineRates>(whole);
}

void write_rates(const std::filesystem::path& file, const MachineRates& rates) {
  write_figures(file, "", std::bit_cast<Figures>(rates));
}

}  // namespace ferryblas::route
