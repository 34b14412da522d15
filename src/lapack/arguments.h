// The drivers' arguments that are not matrices, and the failure that is theirs alone.
#pragma once

#include <cstdint>

#include "core/matrix.h"
#include "ferryblas_error.h"

namespace ferryblas::lapack {

enum class Op : unsigned char { none, transpose, adjoint };
enum class Norm : unsigned char { one, infinity };

// An array of the caller's integers, of 32 or 64 bits.
struct Integers {
  void* data;
  bool is_wide;

  Index get(Index i) const {
    return is_wide ? static_cast<std::int64_t*>(data)[i] : static_cast<std::int32_t*>(data)[i];
  }
  void set(Index i, Index value) const {
    if (is_wide) {
      static_cast<std::int64_t*>(data)[i] = value;
    } else {
      static_cast<std::int32_t*>(data)[i] = static_cast<std::int32_t>(value);
    }
  }
};

// The device failed when results had overwritten a part of the input, so the host cannot start
// again. After any other Error from a driver, the caller's arrays are as they were.
class InputLost : public Error {
 public:
  explicit InputLost(const Error& cause) : Error(cause) {}
};

}  // namespace ferryblas::lapack
