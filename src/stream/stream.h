// The device route: operations on host arrays, computed by OpenCL kernels. Safe from any thread.
#pragma once

#include <cstdint>
#include <string>

#include "core/batch.h"
#include "device/catalog.h"
#include "tuning/rates.h"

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

// Whether the best device has no double precision, and none that is worth turning to has. It still
// takes the products of level 3 that have no triangular factor, and makes them from integers. If a
// host stands by, run then returns with the elements that the guard has rejected in `unfinished`.
// Opens the device.
bool device_lacks_doubles();

// The same as run for a batch, whose products leave it as they are done or pass to `unfinished`.
template <class T>
void run(Batch<T>& batch, Unfinished<T>& unfinished);

// What the device route achieves on this machine, in seconds, bytes and real operations.
struct Rates {
  double latency;                 // of a whole call with next to no data
  double upload;                  // from pinned memory to the device
  double download;                // and back
  double copy;                    // between ordinary and pinned memory, on all copy threads
  tuning::ProductRates multiply;  // on resident operands
  double lacks_doubles = 0;       // 1 if device_lacks_doubles()
};

// Opens the device, builds the product's kernels for `type`, and times them in a few hundredths
// of a second.
Rates measure(Type type);

// Opens the device and builds the product's kernels for `type`, so that the next call is warm.
void prepare(Type type);

// Opens the GPU that takes products of `type`, and makes the pinned memory and the threads of large
// calls. Null if there is none.
const device::Description* open_gpu(Type type);

// The multiply kernel that serves `type`, in words. Opens the device.
std::string kernel_in_use(Type type);

// Of the device that was used last, or null.
const char* device_name();

// Gives the summary that name, the launches, and how doubles were multiplied. It may wait for the
// device.
void update_ledger();

// How many kernels this process has launched for calls. Checks and measurements do not count.
std::uint64_t kernel_launches();

}  // namespace ferryblas::stream
