// Whole stacks of small systems, with many members to a transfer and to a launch. The views may
// have any strides, and no result overlaps an input.
#pragma once

#include <bit>
#include <vector>

#include "core/stack.h"
#include "lapack/lu/drivers.h"

namespace ferryblas::lapack {

// The largest order, and the most right-hand sides.
inline constexpr Index largest_member = 256;

// What has become of the members. It holds even if the driver throws.
struct Delivery {
  Index count = 0;  // from the first on

  // For those. A member is doubtful if it is singular or indefinite, so nearly that rounding may
  // decide, or not finite. Its result is then of no use.
  std::vector<unsigned char> is_doubtful;
};

// x = inverse(a) b, where an empty b stands for the identity.
template <class T>
void solve(const Stack<const T>& a, const Stack<const T>& b, const Stack<T>& x, Delivery& delivery);

template <class T>
void determinants(const Stack<const T>& a, Determinant<T>* results, Delivery& delivery);

// Sets all of each factor: to the triangle that potrf would leave, and zeros.
template <class T>
void cholesky(const Stack<const T>& halves, const Stack<T>& factors, Delivery& delivery);

// How many work-items share a member of so many elements.
constexpr Index team_size(Index elements) {
  return static_cast<Index>(std::bit_floor<std::size_t>(std::clamp<Index>(elements / 16, 1, 256)));
}

}  // namespace ferryblas::lapack
