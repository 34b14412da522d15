// The device buffers that calls work in. They are kept from call to call; their contents are not.
#pragma once

#include <deque>
#include <limits>

#include "device/failure.h"
#include "device/queue.h"

namespace ferryblas::runtime {

// The device had less memory free than we were allowed to take.
class OutOfDeviceMemory : public device::OutOfMemory {
 public:
  explicit OutOfDeviceMemory(const Error& cause) : OutOfMemory(cause) {}
};

class Pool {
  struct Held {
    device::Buffer buffer;
    Index size = 0;
    bool is_lent = false;
  };
  struct GiveBack {
    void operator()(Held* held) const { held->is_lent = false; }
  };

 public:
  using Loan = std::unique_ptr<Held, GiveBack>;

  explicit Pool(const device::Device& device)
      : queue_(device), largest_buffer_(device.description().largest_buffer) {}

  void set_allowance(Index bytes) { allowance_ = bytes; }

  // The most that a plan may take in all, and in one buffer.
  Index budget() const { return std::min(allowance_, found_free_); }
  Index largest_buffer() const { return std::min(largest_buffer_, budget()); }
  bool fits(std::span<const Index> sizes) const;

  // A buffer for each of the sizes, in bytes; a size of 0 gets none. It is for a plan that takes
  // all its memory at once: no other buffer may be in use. If this throws OutOfDeviceMemory, the
  // budget has shrunk.
  std::vector<device::Memory> reserve(std::span<const Index> sizes);

  // One buffer, until the loan ends. Throws OutOfDeviceMemory if it does not fit beside the others.
  Loan lend(Index bytes);

  // Gives back the buffers that are not lent. No step may be waiting to use one.
  void release_spares();

  // Whether a plan for a shrunk budget is still worth making.
  bool has_room() const { return found_free_ >= smallest_budget; }

  // Gives all buffers back, and forgets that memory was short.
  void release();

 private:
  static constexpr Index smallest_budget = Index{1} << 20;
  static constexpr Index plenty = std::numeric_limits<Index>::max();

  device::Queue queue_;
  Index largest_buffer_;
  Index allowance_ = smallest_budget;
  Index found_free_ = plenty;
  std::deque<Held> held_;
};

}  // namespace ferryblas::runtime
