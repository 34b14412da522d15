#include <algorithm>
#include <cstdio>
#include <tuple>

#include "core/node.h"
#include "core/settings.h"
#include "core/text.h"
#include "device/catalog.h"
#include "ferryblas_error.h"

namespace ferryblas::device {
namespace {

auto merit(const Description& device) {
  return std::tuple(device.is_gpu, !device.shares_host_memory,
                    device.compute_units * device.megahertz);
}

// The devices that `wanted` stands for. A number that is no index, such as 4090, is part of a name.
std::vector<std::size_t> named(std::span<const Description> devices, const std::string& wanted) {
  const auto index = parse_number<std::size_t>(wanted);
  if (index && *index < devices.size()) return {*index};
  std::vector<std::size_t> found;
  if (index && wanted.size() < 3) return found;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const std::string full_name = lower_case(devices[i].name + '\n' + devices[i].platform);
    if (full_name.find(wanted) != std::string::npos) found.push_back(i);
  }
  return found;
}

std::string listing(std::span<const Description> devices) {
  std::string list;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    list += (i > 0 ? ", " : "") + std::to_string(i) + " (" + devices[i].name + ")";
  }
  return list;
}

}  // namespace

Choice choose(std::span<const Description> devices, std::string_view wanted, bool needs_double,
              Index rank_on_node) {
  if (devices.empty()) {
    throw Error(
        "there is no OpenCL device: install your GPU's OpenCL driver, or pocl-opencl-icd to "
        "compute on the CPU; `ferryblas info` says more");
  }
  const std::string name = lower_case(trimmed(wanted));
  auto candidates = named(devices, name);
  std::string reason = name.empty() ? "" : "FERRYBLAS_DEVICE names it";
  if (candidates.empty()) {
    candidates = named(devices, "");
    reason.clear();
  }
  std::erase_if(candidates, [&](auto i) { return needs_double && !devices[i].has_double; });
  if (candidates.empty()) {
    throw Error(
        "the OpenCL device has no double precision: set FERRYBLAS_DEVICE to one that has, "
        "or install pocl-opencl-icd or a host BLAS such as libopenblas0");
  }
  auto best = merit(devices[candidates.front()]);
  for (const auto i : candidates) best = std::max(best, merit(devices[i]));
  std::erase_if(candidates, [&](auto i) { return merit(devices[i]) != best; });

  const Index equals = std::ssize(candidates);
  const std::size_t index = candidates[rank_on_node % equals];
  if (reason.empty()) reason = devices[index].is_gpu ? "the best GPU" : "there is no suitable GPU";
  if (equals > 1) {
    reason += "; rank " + std::to_string(rank_on_node) + " of this node takes it among " +
              std::to_string(equals) + " equals";
  }
  return {index, reason, equals};
}

Choice choose(bool needs_double) {
  const std::string& wanted = settings().device;
  if (!catalog().empty() && named(catalog(), lower_case(trimmed(wanted))).empty()) {
    [[maybe_unused]] static const int warned_once = std::fprintf(
        stderr, "ferryblas: FERRYBLAS_DEVICE=%s is ignored; it takes part of a name or one of %s\n",
        wanted.c_str(), listing(catalog()).c_str());
  }
  return choose(catalog(), wanted, needs_double, node_share().rank);
}

}  // namespace ferryblas::device
