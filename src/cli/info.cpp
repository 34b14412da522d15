// `ferryblas info`: what the library finds on this machine, and what it will do with it.
#include <CLI/App.hpp>
#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <string>

#include "cli/commands.h"
#include "cli/hosts.h"
#include "core/settings.h"
#include "device/opening.h"
#include "ferryblas_error.h"
#include "host/installed.h"
#include "lapack/cholesky/cost.h"
#include "lapack/lu/cost.h"
#include "route/cold_start.h"
#include "stream/stream.h"

namespace ferryblas::cli {
namespace {

// Why the device will not be used, or what to know if it is.
std::string remark_on(std::span<const device::Description> devices, std::size_t index,
                      std::size_t chosen) {
  if (!devices[index].flaw.empty()) return "passed over: " + devices[index].flaw;
  if (const auto twin = device::better_twin(devices, index); twin && index != chosen) {
    return "passed over: it is the same card as " + std::to_string(*twin);
  }
  if (!devices[index].flushes_subnormals) return {};
  return "it takes single-precision subnormals for 0, so calls with any stay on the host";
}

void print_catalog(std::size_t chosen) {
  const auto devices = device::candidates();
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const device::Description& device = devices[i];
    if (i == 0 || device.platform != devices[i - 1].platform) {
      std::printf("Platform: %s, driver %s\n", device.platform.c_str(), device.driver.c_str());
    }
    std::printf("  %c %zu  %s (%s, %.1f GiB, %td compute units, groups of %td%s)\n",
                i == chosen ? '*' : ' ', i, device.name.c_str(), device.is_gpu ? "GPU" : "CPU",
                static_cast<double>(device.memory) / (1 << 30), device.compute_units,
                device.largest_group, device.has_double ? "" : ", no double precision");
    const std::string remark = remark_on(devices, i, chosen);
    if (!remark.empty()) std::printf("       %s\n", remark.c_str());
  }
}

void print_host_blas() {
  if (const host::Library* blas = host::default_blas()) {
    std::printf("Host BLAS: %s (%s; threads: %td), for a module that has none of its own\n",
                blas->path.c_str(), blas->kind.c_str(), blas->threads());
  } else {
    std::puts("Host BLAS: none. Small calls will be slow without one, such as libopenblas0.");
  }
}

route::CallCost cost_of_square(Type type, Index n, lapack::SquareCost solver) {
  if (solver != nullptr) return route::cost_of(type, solver(n));
  return with_type(type, [&]<class T>(T zero) {
    return route::cost_of(
        Product<T>{T{1}, {nullptr, n, n}, {nullptr, n, n}, zero, {nullptr, n, n}});
  });
}

// Measures both routes, and gives the order from which auto expects the GPU to win every square
// gemm, or call of `solver`, up to 16384. Nothing if it loses there.
std::optional<Index> order_from_which_gpu_wins(Type type, lapack::SquareCost solver) {
  route::claim_device_or_throw();
  route::ColdStart& cold_start = route::ColdStart::of(*host::default_blas(), type);
  if (!cold_start.measure_now()) throw Error("the GPU did not open");
  const route::MachineRates rates = cold_start.rates();
  std::optional<Index> order;
  for (Index n = 16384; rates.has_gpu() && !route::is_small({n, n, n}, type); n -= 32) {
    const route::CallCost cost = cost_of_square(type, n, solver);
    if (device_seconds(cost, rates) >= host_seconds(cost, rates)) break;
    order = n;
  }
  return order;
}

// Which square products, or calls of `solver`, go to the device once it is open.
std::string device_takes(Type type, lapack::SquareCost solver = nullptr) {
  if (settings().mode == Mode::host) return "none (mode is host)";
  if (settings().mode == Mode::device) return "all (mode is device)";
  if (host::default_blas() == nullptr) return "all (no host BLAS)";
  if (solver != nullptr &&
      host::default_lapack_routine(host::SymbolScheme::plain, "dgetrf_") == nullptr) {
    return "all (no host LAPACK)";
  }
  const bool lacks_doubles = is_double(type) && stream::device_lacks_doubles();
  if (lacks_doubles && solver != nullptr) return "none (no double precision)";
  if (!device::chosen(is_double(type) && !lacks_doubles).is_gpu) return "none (not a GPU)";
  const auto order = order_from_which_gpu_wins(type, solver);
  return order ? "n >= " + std::to_string(*order) : "none (host is faster)";
}

void print_routines() {
  constexpr std::pair<const char*, lapack::SquareCost> solvers[] = {
      {"getrf", [](Index n) { return lapack::cost::lu(n, n); }}, {"potrf", lapack::cost::cholesky}};
  std::printf("\n  %-7s  %-22s %s\n", "routine", "the device takes", "kernel");
  for (const Type type : {Type::s, Type::d, Type::c, Type::z}) {
    try {
      const std::string sizes = device_takes(type);
      const std::string kernel = stream::kernel_in_use(type);
      std::printf("  %cgemm    %-22s %s\n", letter(type), sizes.c_str(), kernel.c_str());
      for (const auto& [routine, cost] : solvers) {
        std::printf("  %c%-7s %s\n", letter(type), routine, device_takes(type, cost).c_str());
      }
    } catch (const Error& error) {
      std::printf("  %cgemm    %s\n", letter(type), error.what());
    }
  }
}

void print_nvidia_advice() {
  const bool works = std::ranges::any_of(
      device::catalog(), [](const auto& device) { return device.nvidia_architecture != 0; });
  std::error_code unreadable;
  if (!works && std::filesystem::exists("/dev/nvidiactl", unreadable)) {
    std::printf(
        "\nThis machine has an NVIDIA GPU that OpenCL does not show. Install the package that "
        "holds\n%s, or start the container with NVIDIA_DRIVER_CAPABILITIES=compute,utility,\nand "
        "check that CUDA_VISIBLE_DEVICES and OCL_ICD_VENDORS do not hide it.\n",
        device::nvidia_driver);
  }
}

}  // namespace

bool print_devices() {
  if (device::catalog().empty()) {
    std::puts(
        "There is no OpenCL device, so every call stays on the host. Install the driver of your "
        "GPU:\nnvidia-opencl-icd, rocm-opencl-icd or intel-opencl-icd; or pocl-opencl-icd for the "
        "CPU.");
    return false;
  }
  try {
    device::open(/*needs_double=*/false);  // which shows the flaws that only a kernel can
  } catch (const Error& error) {
    print_catalog(device::catalog().size());
    std::printf("Chosen: none (%s)\n", error.what());
    return false;
  }
  const device::Selection choice = device::choose(/*needs_double=*/false);
  print_catalog(choice.index);
  std::printf("Chosen: %zu (%s)\n", choice.index, choice.reason.c_str());
  return true;
}

void define_info(CLI::App& command) {
  const auto* files =
      command
          .add_option("FILE", "Programs or libraries: say only which host BLAS would serve each")
          ->expected(0, -1)
          ->allow_extra_args();
  command.callback([=] {
    for (const std::string& file : files->results()) {
      std::printf("Host of %s: %s\n", file.c_str(), host_of_file(file).c_str());
    }
    if (files->count() > 0) return;
    const bool has_device = print_devices();
    print_host_blas();
    if (has_device) print_routines();
    print_nvidia_advice();
  });
}

}  // namespace ferryblas::cli
