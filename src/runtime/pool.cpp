#include "runtime/pool.h"

#include <numeric>

namespace ferryblas::runtime {
namespace {

Index total(std::span<const Index> sizes) { return std::reduce(sizes.begin(), sizes.end()); }

OutOfDeviceMemory beyond(Index needed, Index limit, const char* its_name) {
  const auto mib = [](Index bytes) { return std::to_string(ceil_div(bytes, 1 << 20)) + " MiB"; };
  return OutOfDeviceMemory(Error("the call needs at least " + mib(needed) +
                                     " of device memory, and " + its_name + " is " + mib(limit),
                                 device::out_of_memory));
}

}  // namespace

bool Pool::fits(std::span<const Index> sizes) const {
  return total(sizes) <= budget() &&
         *std::max_element(sizes.begin(), sizes.end()) <= largest_buffer_;
}

std::vector<device::Memory> Pool::reserve(std::span<const Index> sizes) {
  held_.resize(std::max(held_.size(), sizes.size()));
  Index if_grown = 0;
  for (std::size_t i = 0; i < held_.size(); ++i) {
    if_grown += std::max(held_[i].size, i < sizes.size() ? sizes[i] : 0);
  }
  const bool keeps_spare = if_grown > total(sizes);
  if (if_grown > budget()) held_ = std::deque<Held>(sizes.size());

  std::vector<device::Memory> buffers;
  try {
    for (auto held = held_.begin(); const Index size : sizes) {
      if (held->size < size) {
        *held = {};  // first, so that both never exist at once
        *held = {queue_.allocate(size), size};
      }
      buffers.push_back(held++->buffer.get());
    }
  } catch (const Error& error) {
    if (!device::is_out_of_memory(error)) throw;
    held_.clear();
    // Without the spare buffers, the same plan may yet fit.
    if (!keeps_spare) {
      const Index tried = std::max(total(sizes), std::min(budget(), 2 * smallest_budget));
      found_free_ = tried > smallest_budget ? std::max(tried / 2, smallest_budget) : 0;
    }
    throw OutOfDeviceMemory(error);
  }
  return buffers;
}

Pool::Loan Pool::lend(Index bytes) {
  const Index size = round_up(std::max<Index>(bytes, 1), 4096);
  // A spare that is much too large would keep a later loan from fitting.
  const Index largest = size + std::min(std::max<Index>(size, 1 << 16), allowance_ / 64);
  Held* best = nullptr;
  Index taken = 0;
  for (Held& held : held_) {
    taken += held.size;
    const bool suits = !held.is_lent && size <= held.size && held.size <= largest;
    if (suits && (best == nullptr || held.size < best->size)) best = &held;
  }
  if (best == nullptr) {
    if (size > largest_buffer_) throw beyond(size, largest_buffer_, "the device's largest buffer");
    if (taken + size > allowance_) {
      throw beyond(taken + size, allowance_, "the limit, FERRYBLAS_DEVICE_MEMORY,");
    }
    const auto empty = std::ranges::find(held_, 0, &Held::size);
    best = empty != held_.end() ? &*empty : &held_.emplace_back();
    try {
      *best = {queue_.allocate(size), size};
    } catch (const Error& error) {
      if (device::is_out_of_memory(error)) throw OutOfDeviceMemory(error);
      throw;
    }
  }
  best->is_lent = true;
  return Loan(best);
}

void Pool::release_spares() {
  for (Held& held : held_) {
    if (!held.is_lent) held = {};
  }
}

void Pool::release() {
  held_.clear();
  found_free_ = plenty;
}

}  // namespace ferryblas::runtime
