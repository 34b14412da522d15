// Opening the device on request, and what `ferryblas info` says about the routes.
#pragma once

#include <optional>

#include "core/settings.h"
#include "host/installed.h"
#include "route/call_cost.h"

namespace ferryblas::route {

void claim_device_or_throw();

// Opens the device and builds its kernels. The routes are measured at a host's first large call.
void prepare_device(Type type);

// Pays the cold start of `type` now. Throws an Error if no device will do.
void open_device(Type type);

// The host of a caller that has no BLAS of its own. Null if there is none.
inline const host::Library* host_blas() {
  return settings().forbids_host_blas() ? nullptr
                                        : host::default_library(host::SymbolScheme::plain);
}

// Measures both routes, and gives the order from which auto expects the GPU to win a square gemm,
// or `solver`. Nothing if it never does, or there is no GPU for `type`, or no host BLAS to compare
// with.
std::optional<Index> order_from_which_gpu_wins(Type type, SquareCost solver = nullptr);

}  // namespace ferryblas::route
