#include <algorithm>
#include <cstdio>
#include <map>
#include <mutex>
#include <tuple>

#include "core/settings.h"
#include "core/text.h"
#include "device/catalog.h"
#include "device/driver_use.h"
#include "process/node.h"

namespace ferryblas::device {
namespace {

constinit std::mutex rejections_mutex;

std::map<_cl_device_id*, std::string>& rejections() {
  static auto& flaws = *new std::map<_cl_device_id*, std::string>;
  return flaws;
}

bool is_mesa(const Description& device) {
  return device.platform == "rusticl" || device.platform == "Clover";
}

// A compute unit is what its vendor says: Intel counts execution units, and ROCm counts the units
// of RDNA cards (gfx1010 and later) in pairs.
Index lanes_per_unit(const Description& device) {
  switch (device.vendor) {
    case Vendor::nvidia:
      return device.nvidia_architecture / 10 == 7 || device.nvidia_architecture == 80 ? 64 : 128;
    case Vendor::amd: return device.name.starts_with("gfx1") ? 128 : 64;
    case Vendor::intel: return 8;
    default: return 32;
  }
}

// One GPU serves both precisions, so both count.
auto merit(const Description& device) {
  const Index lanes = device.compute_units * (device.is_gpu ? lanes_per_unit(device) : 1);
  return std::tuple(device.is_gpu, !device.is_integrated(),
                    lanes * device.megahertz * (device.is_data_centre_gpu() ? 4 : 1));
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

std::vector<Description> with_rejections(std::span<const Description> listed) {
  std::vector<Description> devices(listed.begin(), listed.end());
  const std::lock_guard lock(rejections_mutex);
  for (Description& device : devices) {
    if (rejections().contains(device.id)) device.flaw = rejections()[device.id];
  }
  return devices;
}

// Whether no later stage could change the choice: FERRYBLAS_DEVICE is the index of one of these
// devices, or it fits a GPU among them that will do.
bool settles_choice(std::span<const Description> devices, bool needs_double) {
  const std::string wanted = lower_case(trimmed(settings().device));
  if (parse_number<std::size_t>(wanted).value_or(devices.size()) < devices.size()) return true;
  return std::ranges::any_of(named(devices, wanted), [&](std::size_t i) {
    return devices[i].is_gpu && devices[i].flaw.empty() && (devices[i].has_double || !needs_double);
  });
}

// How many stages it takes to settle the choice, or else `most`. Their drivers get loaded.
std::size_t stages_to_choose_from(std::size_t most, bool needs_double) {
  for (std::size_t count = 1; count < most; ++count) {
    try {
      if (settles_choice(with_rejections(catalog_of_stages(count)), needs_double)) return count;
    } catch (const Unavailable&) {
      throw;
    } catch (const Error&) {
      // The next stage meets the failure again, and reports it.
    }
  }
  catalog_of_stages(most);
  return most;
}

std::size_t gpu_stages() { return std::ranges::count(stages(), true, &Stage::is_for_gpus); }

Selection choose_from_stages(std::size_t count, bool needs_double) {
  const auto devices = catalog_of_stages(count);
  const std::string& wanted = settings().device;
  if (!devices.empty() && named(devices, lower_case(trimmed(wanted))).empty()) {
    [[maybe_unused]] static const int warned_once = std::fprintf(
        stderr, "ferryblas: FERRYBLAS_DEVICE=%s is ignored; it takes part of a name or one of %s\n",
        wanted.c_str(), listing(devices).c_str());
  }
  Selection selection = choose(with_rejections(devices), wanted, needs_double, node_share().rank);
  selection.device = &devices[selection.index];
  // In auto, a CPU is no rival: the host BLAS would step in.
  const std::size_t usable = settings().mode == Mode::automatic ? gpu_stages() : stages().size();
  selection.has_rival |= wanted.empty() && count < usable;
  return selection;
}

}  // namespace

double nominal_rate(const Description& device, bool in_double) {
  const Index lanes = device.compute_units * lanes_per_unit(device);
  const double single = 2e6 * static_cast<double>(lanes * device.megahertz);
  return !in_double ? single : single / (device.is_data_centre_gpu() ? 2 : 32);
}

std::vector<Description> candidates() { return with_rejections(catalog()); }

void reject(const Description& device, const std::string& flaw) {
  const std::lock_guard lock(rejections_mutex);
  rejections()[device.id] = flaw;
}

// The parts of a partitioned card share a slot, but also a platform.
std::optional<std::size_t> better_twin(std::span<const Description> devices, std::size_t index) {
  const Description& device = devices[index];
  const auto rank = [&](std::size_t i) {
    return std::tuple(devices[i].has_double, !is_mesa(devices[i]), devices.size() - i);
  };
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const Description& other = devices[i];
    const bool is_listed_twice = other.id != nullptr && other.id == device.id;
    const bool shares_slot = !other.slot.empty() && other.slot == device.slot &&
                             other.vendor == device.vendor && other.platform != device.platform;
    if ((is_listed_twice || shares_slot) && other.flaw.empty() && rank(i) > rank(index)) return i;
  }
  return std::nullopt;
}

Selection choose(std::span<const Description> devices, std::string_view wanted, bool needs_double,
                 Index rank_on_node) {
  if (devices.empty()) {
    throw Error(
        "there is no OpenCL device: install your GPU's OpenCL driver, or pocl-opencl-icd to "
        "compute on the CPU; `ferryblas info` says more");
  }
  const std::string name = lower_case(trimmed(wanted));
  auto shortlist = named(devices, name);
  std::string reason = name.empty() ? "" : "FERRYBLAS_DEVICE names it";
  if (shortlist.empty()) {
    shortlist = named(devices, "");
    reason.clear();
  }
  const Description& first = devices[shortlist.front()];
  std::erase_if(shortlist, [&](auto i) { return !devices[i].flaw.empty(); });
  if (shortlist.empty()) {
    throw Error("the OpenCL device " + first.name + " cannot serve: " + first.flaw +
                "; `ferryblas info` lists all devices");
  }
  std::erase_if(shortlist, [&](auto i) { return needs_double && !devices[i].has_double; });
  if (shortlist.empty()) {
    throw Error(
        "the OpenCL device has no double precision: set FERRYBLAS_DEVICE to one that has, "
        "or install pocl-opencl-icd or a host BLAS such as libopenblas0");
  }
  const std::vector able = shortlist;
  std::erase_if(shortlist, [&](auto i) {
    const auto twin = better_twin(devices, i);
    return twin && std::ranges::count(able, *twin) > 0;
  });
  // Equals have one platform, since not every driver tells where a card sits.
  const Description& best =
      devices[std::ranges::max(shortlist, {}, [&](auto i) { return merit(devices[i]); })];
  std::erase_if(shortlist, [&](auto i) {
    return merit(devices[i]) != merit(best) || devices[i].platform != best.platform;
  });

  const Index equals = std::ssize(shortlist);
  const std::size_t index = shortlist[rank_on_node % equals];
  if (reason.empty()) reason = devices[index].is_gpu ? "the best GPU" : "there is no suitable GPU";
  if (equals > 1) {
    reason += "; rank " + std::to_string(rank_on_node) + " of this node takes it among " +
              std::to_string(equals) + " equals";
  }
  return {index, reason, equals, able.size() > 1};
}

Selection choose(bool needs_double) {
  return choose_from_stages(stages_to_choose_from(stages().size(), needs_double), needs_double);
}

const Description& chosen(bool needs_double) { return *choose(needs_double).device; }

std::optional<Selection> choose_gpu(bool needs_double) {
  if (!may_have_gpu()) return std::nullopt;
  const std::size_t most = settings().device.empty() ? gpu_stages() : stages().size();
  const std::size_t count = stages_to_choose_from(most, needs_double);
  try {
    Selection selection = choose_from_stages(count, needs_double);
    if (selection.device->is_gpu) return selection;
  } catch (const Error&) {
    // The drivers have answered, and none has a device that will do.
  }
  return std::nullopt;
}

}  // namespace ferryblas::device
