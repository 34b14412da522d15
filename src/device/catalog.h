// The OpenCL devices of this machine, and the choice among them.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/scalar.h"
#include "device/drivers.h"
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
  bool pins_our_memory = false;  // by cl_nv_create_buffer

  // A data-centre GPU does half as much in double precision as in single, and others a thirtieth.
  bool is_data_centre_gpu() const;

  // A CPU, or a small GPU on its die. An MI300A shares the host's memory too, but is neither.
  bool is_integrated() const { return shares_host_memory && !is_data_centre_gpu(); }
};

// Real operations a second by the card's specification, which no timing changes.
double nominal_rate(const Description& device, bool in_double);

// Every device of every driver, in the order that FERRYBLAS_DEVICE counts them. It loads all
// drivers.
std::span<const Description> catalog();

// The start of the catalog: the devices of the first `count` of stages(), whose drivers it loads.
// A device keeps its index and its address when more are loaded.
std::span<const Description> catalog_of_stages(std::size_t count);

// driver_stages(), as they were at the first call.
std::span<const Stage> stages();

// The catalog, with the flaws of the devices that have been rejected.
std::vector<Description> candidates();

// From now on, this process passes over the device.
void reject(const Description& device, const std::string& flaw);

// The device that is the same card under a better platform, if there is one.
std::optional<std::size_t> better_twin(std::span<const Description> devices, std::size_t index);

struct Selection {
  std::size_t index;
  std::string reason;
  Index equals = 1;                     // how many devices the node's ranks take in turn
  bool has_rival = false;               // another could take its place
  const Description* device = nullptr;  // in the catalog, if the choice was from that
};

// The device that `wanted` names, or else the best. Ranks of one node take equals in turn. Throws
// an Error that says what to install or set if no device will do.
Selection choose(std::span<const Description> devices, std::string_view wanted, bool needs_double,
                 Index rank_on_node);

// The same for this process's settings and rank. It loads one stage of drivers after another, until
// there is a GPU that will do.
Selection choose(bool needs_double);
const Description& chosen(bool needs_double);

// The same choice if it is a GPU. Other drivers are loaded only to find what FERRYBLAS_DEVICE
// names.
std::optional<Selection> choose_gpu(bool needs_double);

}  // namespace ferryblas::device
