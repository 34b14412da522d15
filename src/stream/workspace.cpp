#include "stream/workspace.h"

#include <numeric>

namespace ferryblas::stream {
namespace {

Index total(std::span<const Index> sizes) { return std::reduce(sizes.begin(), sizes.end()); }

}  // namespace

bool Workspace::fits(std::span<const Index> sizes) const {
  return total(sizes) <= budget() &&
         *std::max_element(sizes.begin(), sizes.end()) <= largest_buffer_;
}

std::vector<cl_mem> Workspace::reserve(std::span<const Index> sizes) {
  held_.resize(std::max(held_.size(), sizes.size()));
  Index if_grown = 0;
  for (std::size_t i = 0; i < held_.size(); ++i) {
    if_grown += std::max(held_[i].size, i < sizes.size() ? sizes[i] : 0);
  }
  const bool keeps_spare = if_grown > total(sizes);
  if (if_grown > budget()) held_ = std::vector<Held>(sizes.size());

  std::vector<cl_mem> buffers;
  try {
    for (auto held = held_.begin(); const Index size : sizes) {
      if (held->size < size) {
        *held = {};  // first, so that both never exist at once
        *held = {queue_.allocate(size), size};
      }
      buffers.push_back(held++->buffer.get());
    }
  } catch (const Error& error) {
    if (error.status() != CL_MEM_OBJECT_ALLOCATION_FAILURE) throw;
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

void Workspace::release() {
  held_.clear();
  found_free_ = plenty;
}

}  // namespace ferryblas::stream
