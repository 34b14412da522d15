// The device's kernels, in the sets in which calls need them.
#pragma once

#include <array>

#include "core/scalar.h"

namespace ferryblas::lapack {

using Kernels = unsigned;
using KernelsByType = std::array<Kernels, 4>;

namespace kernels {
inline constexpr Kernels vectors = 1;  // levels 1 and 2
inline constexpr Kernels product = 2;
inline constexpr Kernels triangle = 4;
inline constexpr Kernels lu = 8;
inline constexpr Kernels cholesky = 16;
inline constexpr Kernels qr = 32;
inline constexpr Kernels eigen = 64;
inline constexpr Kernels svd = 128;
inline constexpr Kernels batch = 256;
inline constexpr Kernels all = 511;
}  // namespace kernels

}  // namespace ferryblas::lapack
