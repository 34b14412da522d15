// The OpenCL devices of this machine, and the choice among them.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/scalar.h"
#include "device/handle.h"

namespace ferryblas::device {

struct Description {
  _cl_device_id* id = nullptr;
  std::string platform;
  std::string name;
  std::string driver;
  bool is_gpu = false;  // or another accelerator: anything but the host's own cores
  bool shares_host_memory = false;
  bool has_double = false;
  bool divides_exactly = false;  // offers correctly rounded float division and square root
  Index memory = 0;
  Index largest_buffer = 0;
  Index local_memory = 0;
  Index compute_units = 0;
  Index megahertz = 0;
  Index largest_group = 0;
  Index float_vector_width = 0;
  int nvidia_architecture = 0;  // 90 for sm_90; 0 for other vendors
};

// Every device of every platform, in the order that FERRYBLAS_DEVICE counts them. The first call
// loads the OpenCL drivers. Empty if there is no platform.
const std::vector<Description>& catalog();

struct Choice {
  std::size_t index;
  std::string reason;
  Index equals = 1;  // how many devices the node's ranks take in turn
};

// The device that `wanted` names, or else the best. Ranks of one node take equals in turn. Throws
// an Error that says what to install or set if no device will do.
Choice choose(std::span<const Description> devices, std::string_view wanted, bool needs_double,
              Index rank_on_node);

// The same for this process's catalog, settings and rank.
Choice choose(bool needs_double);

}  // namespace ferryblas::device
