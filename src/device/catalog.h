// The OpenCL devices of this machine, and the choice among them.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/scalar.h"
#include "device/handle.h"

namespace ferryblas::device {

// By their PCI identifiers.
enum class Vendor : unsigned { other = 0, amd = 0x1002, nvidia = 0x10DE, intel = 0x8086 };

struct Description {
  _cl_device_id* id = nullptr;
  std::string platform;
  std::string name;
  std::string driver;
  Vendor vendor = Vendor::other;
  std::string slot = {};  // where the card sits on the PCI bus, if the driver tells
  std::string flaw = {};  // why it cannot serve, if it cannot
  bool is_gpu = false;    // or another accelerator: anything but the host's own cores
  bool shares_host_memory = false;
  bool has_double = false;
  bool has_integer_dot = false;     // by cl_khr_integer_dot_product
  bool divides_exactly = false;     // offers correctly rounded float division and square root
  bool flushes_subnormals = false;  // to zero, in single precision
  Index memory = 0;
  Index largest_buffer = 0;
  Index local_memory = 0;
  Index compute_units = 0;
  Index megahertz = 0;
  Index largest_group = 0;  // of work-items in a row
  Index float_vector_width = 0;
  int nvidia_architecture = 0;  // 90 for sm_90; 0 for other vendors
  _cl_platform_id* platform_id = nullptr;
  bool bypasses_loader = false;
  bool pins_our_memory = false;  // by cl_nv_create_buffer
};

// Every device of every platform, in the order that FERRYBLAS_DEVICE counts them. The first call
// loads the OpenCL drivers. Empty if there is no platform.
const std::vector<Description>& catalog();

// Drivers can take a tenth of a second each to load. If this comes before all else, the catalog has
// only the devices of the driver in that library, until something calls for the others: another
// path or an empty one, FERRYBLAS_DEVICE, or this driver's having no GPU.
void expect_gpu_in(const std::string& driver_library);

// Not if the loader has layers, which must see every call.
bool may_bypass_loader();

// Empty if it is not known.
std::string driver_library_of(const Description& device);

// The catalog, with the flaws of the devices that have been rejected.
std::vector<Description> candidates();

// From now on, this process passes over the device.
void reject(std::size_t index, const std::string& flaw);

// The device that is the same card under a better platform, if there is one.
std::optional<std::size_t> better_twin(std::span<const Description> devices, std::size_t index);

struct Choice {
  std::size_t index;
  std::string reason;
  Index equals = 1;        // how many devices the node's ranks take in turn
  bool has_rival = false;  // another could take its place
};

// The device that `wanted` names, or else the best. Ranks of one node take equals in turn. Throws
// an Error that says what to install or set if no device will do.
Choice choose(std::span<const Description> devices, std::string_view wanted, bool needs_double,
              Index rank_on_node);

// The same for this process's catalog, settings and rank.
Choice choose(bool needs_double);
const Description& chosen(bool needs_double);

}  // namespace ferryblas::device
