// The numbers that suit a device: the shape of the multiply kernel, and the sizes of the pipeline.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "device/catalog.h"

namespace ferryblas::tuning {

// kernels/multiply_portable.cl explains these.
struct KernelShape {
  Index tensor = 0;  // 80 or 90 for the tensor-core kernel of that architecture, in its place
  Index width = 1;
  Index vectors = 1;
  Index columns = 1;
  Index group_m = 1;
  Index group_n = 1;
  Index step = 8;
  Index staged = 0;
  Index swath = 8;

  Index tile_m() const { return width * vectors * group_m; }
  Index tile_n() const { return columns * group_n; }
  Index items() const { return group_m * group_n; }

  friend bool operator==(const KernelShape&, const KernelShape&) = default;
};

struct Tuning {
  std::array<KernelShape, 2> kernels;  // for single and for double precision
  Index ring_kib = 0;                  // pinned memory for each direction
  Index cached_stores = 0;             // 1 to fill that memory through the cache
  Index chunk_kib = 0;                 // the most that one transfer moves
  Index panels = 0;                    // how many an operand is sent in
  Index narrowest_panel = 0;           // in rows
  Index widest_panel = 0;
  Index piece_kib = 0;       // of c, were it in double precision, for one launch
  Index integer_kernel = 0;  // IntegerKernel::number

  // The largest call whose kernels may read and write pinned memory, with no transfers. It follows
  // from the driver, so a profile does not have it.
  Index in_place_kib = 0;

  KernelShape& kernel(Type type) { return kernels[is_double(type) ? 1 : 0]; }
  const KernelShape& kernel(Type type) const { return kernels[is_double(type) ? 1 : 0]; }

  friend bool operator==(const Tuning&, const Tuning&) = default;
};

// From the device's properties alone.
Tuning default_tuning(const device::Description& device);

// Why the device cannot run this tuning, if it cannot.
std::optional<std::string> objection(const Tuning& tuning, const device::Description& device);

}  // namespace ferryblas::tuning
