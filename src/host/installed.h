// The hosts of callers that do not keep their own. Each is searched for on first need, and kept.
#pragma once

#include "core/settings.h"
#include "host/library.h"

namespace ferryblas::host {

// The library that FERRYBLAS_HOST_BLAS names, or null.
const Library* library_from_setting();

// A tuned BLAS that the loader finds by its usual name, or null.
const Library* installed_tuned_library();

// For a caller with no other BLAS. Null if there is none. If no library of that scheme is loaded,
// it is the plain one, whose integers may be narrower than the caller's.
const Library* default_library(SymbolScheme scheme);

// The same for a LAPACK routine, by its symbol.
void* default_lapack_routine(SymbolScheme scheme, const char* symbol);

// The host of a caller that has no BLAS of its own. Null if there is none, or the settings forbid
// it.
inline const Library* default_blas() {
  return settings().forbids_host_blas() ? nullptr : default_library(SymbolScheme::plain);
}

}  // namespace ferryblas::host
