// The device's kernels, in the sets in which calls need them.
#pragma once

#include "core/scalar.h"
#include "lapack/families.h"

namespace ferryblas::lapack {

// A mask with one bit for each set.
using Kernels = unsigned;

namespace kernels {

// The BLAS has four sets: levels 1 and 2, products, triangles and batches. Each family of LAPACK
// has one, with the name of its folder.
#define FOR_EACH_SET(MACRO) \
  MACRO(vectors) MACRO(product) MACRO(triangle) MACRO(batch) FERRYBLAS_FOR_EACH_FAMILY(MACRO)

#define BIT(name) name,
enum class Bit : unsigned char { FOR_EACH_SET(BIT) count };
#undef BIT

#define MASK(name) inline constexpr Kernels name = Kernels{1} << static_cast<int>(Bit::name);
FOR_EACH_SET(MASK)
#undef MASK
#undef FOR_EACH_SET

inline constexpr Kernels all = (Kernels{1} << static_cast<int>(Bit::count)) - 1;

}  // namespace kernels
}  // namespace ferryblas::lapack
