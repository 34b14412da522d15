// The cases of `ferryblas check`.
#pragma once

#include <functional>
#include <vector>

#include "lapack/self_check.h"

namespace ferryblas::cli {

using lapack::self_check::Array;
using lapack::self_check::Dense;
using lapack::self_check::dense;
using lapack::self_check::error;
using lapack::self_check::worse;

// `run` computes on the device, and returns its error.
struct Check {
  const char* routines;
  std::function<double()> run;
};

std::vector<Check> blas_checks(Type type);

}  // namespace ferryblas::cli
