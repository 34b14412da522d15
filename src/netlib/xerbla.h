// Checking arguments, and telling the program's own handler about a bad one.
#pragma once

#include <concepts>

#include "netlib/call.h"
#include "netlib/flags.h"

namespace ferryblas::netlib {

// `position` counts from 1 in the CBLAS form of the call, whose first argument is the layout.
[[gnu::cold]] void report_bad_argument(const route::Call& call, int position);

// Stands for an argument that cannot be bad.
inline constexpr bool any = true;

// Takes a verdict on each argument in turn, and reports the first that is false. A caller's own
// BLAS gets the call instead, and computes it or reports it in its own way.
template <std::same_as<bool>... Verdicts>
bool rejects(Call& call, Verdicts... verdicts) {
  int position = 0;
  if (((++position, verdicts) && ...)) [[likely]] {
    return false;
  }
  if (call.is_dry_run) return true;
  call.is_handed_back = call.binding.has_own_blas;
  if (!call.is_handed_back) report_bad_argument(call, position);
  return true;
}

}  // namespace ferryblas::netlib
