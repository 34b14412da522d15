#include "device/drivers.h"

#include <glob.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "core/settings.h"
#include "core/text.h"
#include "device/opencl.h"

namespace ferryblas::device {
namespace {

namespace fs = std::filesystem;

// Empty if it is not set.
std::string loader_variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? std::string(trimmed(value)) : "";
}

std::string first_line(const fs::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return std::string(trimmed(line));
}

std::vector<fs::path> paths_like(const char* pattern) {
  glob_t found{};
  if (glob(pattern, GLOB_BRACE, nullptr, &found) != 0) return {};
  std::vector<fs::path> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

bool any_path_like(const char* pattern) { return !paths_like(pattern).empty(); }

// What the kernel shows of GPUs. A sandbox may have device nodes and no sysfs, and a container may
// list its host's PCI cards with no node to reach them by.
struct Hardware {
  bool nvidia = false;
  bool amd = false;
  bool intel_card = false;  // not the GPU on the CPU's die
  bool tegra = false;
  bool has_render_node = false;  // as AMD's, Intel's and Mesa's drivers need
  bool has_other_node = false;

  bool any() const { return nvidia || amd || tegra || has_render_node || has_other_node; }
};

bool are_nvidia_gpus_hidden() {
  const char* visible = secure_getenv("CUDA_VISIBLE_DEVICES");
  return visible != nullptr && (visible[0] == '\0' || visible[0] == '-');
}

Hardware find_hardware() {
  Hardware found;
  // WSL has one node for the GPUs of every vendor.
  const bool is_wsl = any_path_like("/dev/dxg");
  found.nvidia = is_wsl || any_path_like("{/dev/nvidia*,/proc/driver/nvidia}");
  found.amd = is_wsl || any_path_like("/dev/kfd");
  found.intel_card = is_wsl;
  found.tegra = any_path_like("/dev/{nvhost-gpu,nvgpu}");
  found.has_render_node = is_wsl || any_path_like("/dev/dri/renderD*");
  found.has_other_node = any_path_like("/dev/{mali,kgsl,galcore,accel}*");
  for (const fs::path& card : paths_like("/sys/bus/pci/devices/*")) {
    const bool is_display_class = first_line(card / "class").starts_with("0x03");
    if (!is_display_class) continue;
    const std::string vendor = first_line(card / "vendor");
    // NVIDIA's driver makes its nodes at its first use.
    found.nvidia |= vendor == "0x10de";
    if (!found.has_render_node) continue;
    found.amd |= vendor == "0x1002";
    found.intel_card |= vendor == "0x8086" && card.filename() != "0000:00:02.0";
  }
  if (are_nvidia_gpus_hidden()) found.nvidia = found.tegra = false;
  return found;
}

// `no_gpu` stands for the simulators, Intel's CPU runtime, and Clover, which has only OpenCL 1.1.
enum class Maker { nvidia, amd, intel, rusticl, pocl, no_gpu, unknown };

Maker maker_of(const Driver& driver) {
  constexpr std::pair<std::string_view, Maker> names[] = {{"libnvidia-opencl", Maker::nvidia},
                                                          {"libamdocl", Maker::amd},
                                                          {"libigdrcl", Maker::intel},
                                                          {"libRusticlOpenCL", Maker::rusticl},
                                                          {"libpocl", Maker::pocl},
                                                          {"libintelocl", Maker::no_gpu},
                                                          {"liboclgrind", Maker::no_gpu},
                                                          {"libMesaOpenCL", Maker::no_gpu}};
  const std::string file = fs::path(driver.library).filename();
  for (const auto& [name, maker] : names) {
    if (file.starts_with(name)) return maker;
  }
  return Maker::unknown;
}

bool has_driver_by(Maker maker, const std::vector<Driver>& drivers) {
  return std::ranges::count(drivers, maker, maker_of) > 0;
}

std::vector<fs::path> icd_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code failure;
  for (fs::directory_iterator file(folder, failure), end; file != end; file.increment(failure)) {
    if (file->path().extension() == ".icd") files.push_back(*file);
  }
  std::ranges::sort(files);
  return files;
}

// OCL_ICD_FILENAMES lists libraries. OCL_ICD_VENDORS replaces the vendors folder by another, or by
// one .icd file or library.
std::vector<Driver> find_drivers() {
  std::vector<Driver> drivers;
  const auto add = [&](std::string_view library, bool is_registered) {
    if (!library.empty()) drivers.push_back({std::string(library), is_registered});
  };
  const std::string list = loader_variable("OCL_ICD_FILENAMES");
  for (std::size_t start = 0, end = 0; start < list.size(); start = end + 1) {
    end = std::min(list.find(':', start), list.size());
    add(trimmed(std::string_view(list).substr(start, end - start)), false);
  }

  fs::path folder = loader_variable("OPENCL_VENDOR_PATH");
  if (folder.empty()) folder = "/etc/OpenCL/vendors";
  const fs::path vendors = loader_variable("OCL_ICD_VENDORS");
  std::error_code failure;
  if (vendors.empty() || fs::is_directory(vendors, failure)) {
    for (const fs::path& file : icd_files_in(vendors.empty() ? folder : vendors)) {
      add(first_line(file), true);
    }
    // NVIDIA's containers bring the driver, but no .icd file.
    if (!has_driver_by(Maker::nvidia, drivers)) add(nvidia_driver, false);
  } else if (vendors.extension() == ".icd") {
    add(first_line(fs::exists(folder / vendors, failure) ? folder / vendors : vendors), true);
  } else {
    add(vendors.native(), true);
  }
  return drivers;
}

enum Rank : std::size_t { for_a_card, for_a_lesser_gpu, for_no_gpu, ranks };

Rank rank_of(const Driver& driver, const Hardware& gpus, const std::vector<Driver>& all) {
  const auto rank = [](bool has_card, bool may_have_another) {
    return has_card ? for_a_card : may_have_another ? for_a_lesser_gpu : for_no_gpu;
  };
  switch (maker_of(driver)) {
    case Maker::nvidia: return rank(gpus.nvidia, false);
    case Maker::amd: return rank(gpus.amd, gpus.has_render_node);
    case Maker::intel: return rank(gpus.intel_card, gpus.has_render_node);
    case Maker::rusticl:
      return rank((gpus.amd && !has_driver_by(Maker::amd, all)) ||
                      (gpus.intel_card && !has_driver_by(Maker::intel, all)),
                  gpus.has_render_node);
    case Maker::pocl: return rank(false, gpus.tegra);  // a Jetson has no other OpenCL
    case Maker::unknown: return rank(false, gpus.any());
    default: return for_no_gpu;
  }
}

}  // namespace

bool Driver::is_nvidias() const { return maker_of(*this) == Maker::nvidia; }

bool Driver::is_gpu_only() const {
  const Maker maker = maker_of(*this);
  return maker == Maker::nvidia || maker == Maker::amd || maker == Maker::intel;
}

std::vector<Stage> driver_stages() {
  const std::vector<Driver> drivers = find_drivers();
  if (is_traced()) return {{drivers, true}};
  const Hardware gpus = find_hardware();
  std::vector<Stage> stages(ranks);
  for (const Driver& driver : drivers) {
    const Rank rank = rank_of(driver, gpus, drivers);
    stages[rank].drivers.push_back(driver);
    stages[rank].is_for_gpus = rank != for_no_gpu;
  }
  std::erase_if(stages, [](const Stage& stage) { return stage.drivers.empty(); });
  return stages;
}

bool may_have_gpu() {
  // FERRYBLAS_DEVICE may name the GPU of any driver.
  return std::ranges::any_of(driver_stages(), &Stage::is_for_gpus) ||
         (!settings().device.empty() && find_hardware().any());
}

Index count_nvidia_cards() { return std::ssize(paths_like("/dev/nvidia[0-9]*")); }

}  // namespace ferryblas::device
