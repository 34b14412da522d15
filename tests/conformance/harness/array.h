// The memory of one array argument, laid out so that a stray access shows.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "harness/routines.h"

namespace conformance {

using Values = std::vector<Value>;  // the stored elements of an array, in the order of memory

// What may be done to the pages that hold a stored element.
enum class Access : char { none, read, write };

// What the other pages are.
enum class Guard : char { unmapped, read_only, none };

// Whatever shares a page with a stored element is a signalling NaN. That spoils any result that it
// reaches, and is a canary that even adding zero to it changes.
class Array {
 public:
  Array(const Entry& entry, const Shape& shape, const Values& values, Access access, Guard guard,
        char edge);
  ~Array();
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;

  void* data() const { return data_; }

  // Takes the stored elements out, and leaves canaries in their place.
  Values take();
  // After take(): the offset of an element that should not have been written, but was.
  std::optional<Index> stray_write() const;

 private:
  struct Pages {
    Index begin, end;  // in bytes from mapping_
  };

  void protect(int protection) const;

  Shape shape_;
  Index parts_, part_size_, element_size_;
  Index mapping_size_ = 0;
  std::byte* mapping_ = nullptr;
  std::byte* data_ = nullptr;
  std::vector<Pages> open_;
};

// One real number in memory, of 4 or 8 bytes.
void store_real(void* address, Index size, double value);
double load_real(const void* address, Index size);

}  // namespace conformance
