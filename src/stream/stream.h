// The device route: operations on host arrays, computed by OpenCL kernels. Safe from any thread.
#pragma once

#include <cstdint>
#include <string>

#include "core/batch.h"

namespace ferryblas::stream {

// Each needs work to do: no extent is zero, nor is alpha. It opens the device if need be, and
// leaves the floating-point environment as it was. When it throws, nothing is writing to the
// caller's arrays any more, and `unfinished` holds all that is left to do.
template <class T>
void run(const Product<T>& product, Unfinished<T>& unfinished);
template <class T>
void run(const Solve<T>& solve, Unfinished<T>& unfinished);
template <class T>
void run(const Elementwise<T>& update, Unfinished<T>& unfinished);
template <class T>
Reduced run(const Reduction<T>& reduction);

// Whether no GPU has double precision, but one can still take the products that need none. It makes
// them from integers, and returns with the elements that the guard has rejected in `unfinished`, if
// a host stands by.
bool has_gpu_without_doubles();

// Whether this is such a product: one of level 3, with no triangular factor.
template <class T>
bool needs_no_doubles(const Product<T>& product);

// The same as run for a batch, whose products leave it as they are done or pass to `unfinished`.
template <class T>
void run(Batch<T>& batch, Unfinished<T>& unfinished);

// What the device route achieves on this machine, in seconds, bytes and real operations.
struct Rates {
  double latency;   // of a whole call with next to no data
  double upload;    // from pinned memory to the device
  double download;  // and back
  double copy;      // between ordinary and pinned memory, on all copy threads
  double multiply;  // on resident operands
};

// Opens the device, builds the product's kernels for `type`, and times them in a few hundredths
// of a second.
Rates measure(Type type);

// Opens the device and builds the product's kernels for `type`, so that the next call is warm.
void prepare(Type type);

// Makes the pinned memory and the threads of large calls.
void equip(Type type);

// The multiply kernel that serves `type`, in words. Opens the device.
std::string kernel_in_use(Type type);

// How many kernels this process has launched for calls. Checks and measurements do not count.
std::uint64_t kernel_launches();

}  // namespace ferryblas::stream
