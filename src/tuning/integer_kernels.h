// The kernels that multiply bytes, for double precision from integers (kernels/residues.cl).
#pragma once

#include <vector>

#include "core/scalar.h"
#include "device/catalog.h"

namespace ferryblas::tuning {

// The products of bytes in one of doubles, as kernels/residues.cl has them.
inline constexpr Index integer_planes = 17;

struct IntegerKernel {
  Index number;  // in a profile
  const char* name;
  const char* file;
  const char* defines;
  Index tiles_across;  // that one work-group takes; 0 if groups of any size share a tile
  double speed;  // of its bytes, over the nominal rate in single precision: half of makers' figures
  bool (*suits)(const device::Description&);
};

// Those that the device should be able to run, the fastest first. The last is in plain integers.
std::vector<IntegerKernel> integer_kernels(const device::Description& device);

// Real operations a second that the better way should reach in large products. No timing changes
// it.
double nominal_product_rate(const device::Description& device, Type type);

}  // namespace ferryblas::tuning
