#include "harness/array.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <system_error>

namespace conformance {
namespace {

const Index page = sysconf(_SC_PAGESIZE);

// Eight bytes of signalling NaN.
std::uint64_t canary(Index part_size) {
  return part_size == 4 ? 0x7FA5'5A5A'7FA5'5A5A : 0x7FF5'A5A5'A5A5'A5A5;
}

Index page_floor(Index bytes) { return bytes & -page; }
Index page_ceil(Index bytes) { return page_floor(bytes + page - 1); }

}  // namespace

void store_real(void* address, Index size, double value) {
  const auto single = static_cast<float>(value);
  size == 4 ? std::memcpy(address, &single, 4) : std::memcpy(address, &value, 8);
}

double load_real(const void* address, Index size) {
  float single = 0;
  double value = 0;
  size == 4 ? std::memcpy(&single, address, 4) : std::memcpy(&value, address, 8);
  return size == 4 ? single : value;
}

Array::Array(const Entry& entry, const Shape& shape, const Values& values, Access access,
             Guard guard, char edge)
    : shape_(shape),
      parts_(entry.is_complex() ? 2 : 1),
      part_size_(entry.is_single() ? 4 : 8),
      element_size_(parts_ * part_size_) {
  Index first = -1, end = 0;
  shape.for_each([&](Index offset, Index, Index) {
    if (first < 0) first = offset * element_size_;
    end = (offset + 1) * element_size_;
  });
  if (guard == Guard::none) end = std::max(end, shape.cols * shape.stride * element_size_);

  const Index margin = 16 * page + page_ceil(4 * std::abs(shape.stride) * element_size_);
  const Index touching = edge == 'S' ? std::max<Index>(first, 0) : end;
  const Index start = margin + page_ceil(touching) - touching;
  mapping_size_ = page_ceil(start + end) + margin;
  const int around = guard == Guard::read_only && access != Access::none ? PROT_READ : PROT_NONE;
  void* const mapping =
      mmap(nullptr, mapping_size_, around, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
  mapping_ = static_cast<std::byte*>(mapping);
  data_ = mapping_ + start;
  if (access == Access::none) return;

  if (guard == Guard::none) {
    open_.push_back({0, mapping_size_});
    protect(PROT_READ | PROT_WRITE);
  } else {
    shape.for_each([&](Index offset, Index, Index) {
      const Index begin = page_floor(start + offset * element_size_);
      if (open_.empty() || open_.back().end < begin) open_.push_back({begin, begin});
      open_.back().end = begin + page;
    });
    protect(PROT_READ | PROT_WRITE);
    for (const Pages& pages : open_) {
      std::fill(reinterpret_cast<std::uint64_t*>(mapping_ + pages.begin),
                reinterpret_cast<std::uint64_t*>(mapping_ + pages.end), canary(part_size_));
    }
  }

  const Value* value = values.data();
  shape.for_each([&](Index offset, Index, Index) {
    std::byte* const element = data_ + offset * element_size_;
    store_real(element, part_size_, value->real());
    if (parts_ == 2) store_real(element + part_size_, part_size_, value->imag());
    ++value;
  });
  if (access == Access::read) protect(PROT_READ);
}

Array::~Array() { munmap(mapping_, mapping_size_); }

void Array::protect(int protection) const {
  for (const Pages& pages : open_) {
    if (mprotect(mapping_ + pages.begin, pages.end - pages.begin, protection) != 0) {
      throw std::system_error(errno, std::generic_category(), "mprotect");
    }
  }
}

Values Array::take() {
  Values values;
  const std::uint64_t nan = canary(part_size_);
  shape_.for_each([&](Index offset, Index, Index) {
    double parts[2] = {};
    for (Index i = 0; i < parts_; ++i) {
      std::byte* const part = data_ + offset * element_size_ + i * part_size_;
      parts[i] = load_real(part, part_size_);
      part_size_ == 4 ? std::memcpy(part, &nan, 4) : std::memcpy(part, &nan, 8);
    }
    values.emplace_back(parts[0], parts[1]);
  });
  return values;
}

std::optional<Index> Array::stray_write() const {
  const std::uint64_t nan = canary(part_size_);
  for (const Pages& pages : open_) {
    for (Index at = pages.begin; at < pages.end; at += 8) {
      if (std::memcmp(mapping_ + at, &nan, 8) == 0) continue;
      if (std::memcmp(mapping_ + at, &nan, 4) == 0) at += 4;
      return (mapping_ + at - data_) / element_size_;
    }
  }
  return std::nullopt;
}

}  // namespace conformance
