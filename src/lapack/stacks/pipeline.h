// A stack of any length passes through the device in pieces, a few of which are under way at once.
#pragma once

#include "lapack/device_matrices.h"
#include "lapack/stacks/drivers.h"

namespace ferryblas::lapack {

// An operand, whose members lie on the device one after another.
struct Cargo {
  // The copy between some members in the caller's arrays and their image.
  using Copier = std::function<runtime::Copy(Range members)>;

  Index bytes_each;
  Copier up;  // either may be empty
  Copier down;
};

// The launch for a piece. It gets a buffer for each cargo, and then one with a byte for each
// member, in which the kernel notes its doubts.
using PieceLaunch = std::function<device::Launch(const device::Memory* buffers, Index members)>;

void pass_through(Job& job, Index count, std::vector<Cargo> cargo, const PieceLaunch& launch,
                  Delivery& delivery);

// For results that lie on the host as they do on the device.
template <class Result>
Cargo::Copier copier_to(Result* results) {
  return [results](Range members) -> runtime::Copy {
    return [to = reinterpret_cast<std::byte*>(results + members.begin)](std::byte* pinned,
                                                                        Range bytes) {
      std::copy(pinned + bytes.begin, pinned + bytes.end, to + bytes.begin);
    };
  };
}

}  // namespace ferryblas::lapack
