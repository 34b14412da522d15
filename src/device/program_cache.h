// Builds programs, and keeps the binaries on disk for the next process.
#pragma once

#include "device/catalog.h"
#include "device/driver_use.h"
#include "device/handle.h"

namespace ferryblas::device {

// A cache that is damaged, stale or unwritable only costs the time of a build.
Handle<_cl_program*> build_or_load(_cl_context* context, const Description& device,
                                   const std::string& source, const std::string& options);

// Whether every program would have to be compiled. Asking for a certain one takes an open device.
bool is_program_cache_empty();

class NotCached : public Unavailable {
 public:
  NotCached() : Unavailable("a program is not in the cache") {}
};

// While one lives, this thread gets NotCached where it would have compiled a program.
class CachedOnly {
 public:
  explicit CachedOnly(bool is_so);
  ~CachedOnly();
  CachedOnly(const CachedOnly&) = delete;
  CachedOnly& operator=(const CachedOnly&) = delete;
};

}  // namespace ferryblas::device
