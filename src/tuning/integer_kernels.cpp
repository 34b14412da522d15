#include "tuning/integer_kernels.h"

#include <algorithm>
#include <array>

#include "core/settings.h"

namespace ferryblas::tuning {
namespace {

using device::Description;

template <int least>
bool is_nvidia_from(const Description& device) {
  return device.nvidia_architecture >= least;
}

// Only AMD's own driver names a card by its architecture.
bool is_amd_one_of(const Description& device, std::initializer_list<const char*> architectures) {
  return std::ranges::any_of(architectures,
                             [&](const char* name) { return device.name.starts_with(name); });
}

bool has_sudot4(const Description& device) { return is_amd_one_of(device, {"gfx11", "gfx12"}); }

bool has_sdot4(const Description& device) {
  return is_amd_one_of(
      device, {"gfx906", "gfx908", "gfx90a", "gfx94", "gfx95", "gfx1011", "gfx1012", "gfx103"});
}

constexpr std::array<IntegerKernel, 7> all_integer_kernels{{
    {80, "NVIDIA's matrix instructions of sm_80", "residue_mma", "-DNVIDIA_MMA=80 -DSTAGES=4", 2, 4,
     is_nvidia_from<80>},
    {75, "NVIDIA's matrix instructions of sm_75", "residue_mma", "-DNVIDIA_MMA=75 -DSTAGES=2", 2, 4,
     is_nvidia_from<75>},
    {61, "NVIDIA's dp4a", "residue_dots", "-DNVIDIA_DP4A", 0, 1, is_nvidia_from<61>},
    {11, "AMD's sudot4", "residue_dots", "-DAMD_SUDOT4", 0, 1, has_sudot4},
    {9, "AMD's sdot4", "residue_dots", "-DAMD_SDOT4", 0, 1, has_sdot4},
    {1, "OpenCL's integer dot products", "residue_dots", "-DKHR_DOT -cl-std=CL3.0", 0, 1,
     [](const Description& device) { return device.has_integer_dot; }},
    {0, "plain integers", "residue_dots", "-DPLAIN", 0, 0.25,
     [](const Description&) { return true; }},
}};

}  // namespace

std::vector<IntegerKernel> integer_kernels(const Description& device) {
  std::vector<IntegerKernel> kernels;
  std::ranges::copy_if(all_integer_kernels, std::back_inserter(kernels),
                       [&](const IntegerKernel& kernel) { return kernel.suits(device); });
  return kernels;
}

double nominal_product_rate(const Description& device, Type type) {
  const double floating = device::nominal_rate(device, is_double(type));
  if (!is_double(type) || settings().doubles == Doubles::native) return floating;
  const double single = device::nominal_rate(device, /*in_double=*/false);
  return std::max(floating, integer_kernels(device).front().speed * single / integer_planes);
}

}  // namespace ferryblas::tuning
