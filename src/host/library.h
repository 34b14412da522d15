// The host BLAS: the library that takes the calls which stay on the CPU.
#pragma once

#include <array>
#include <string>

#include "core/scalar.h"
#include "host/family.h"
#include "host/modules.h"

namespace ferryblas::host {

struct Library {
  Module module;
  Family family = Family::plain;
  std::string path;
  std::string kind;             // such as "OpenBLAS 0.3.21 DYNAMIC_ARCH Haswell"
  bool is_tuned = false;        // not the reference, nor one that we do not know
  bool has_own_cblas = false;   // its cblas_ routines do not call the Fortran ones, which are ours
  int (*count_threads)() = {};  // if it offers that
  Index assumed_threads = 1;    // if not

  // What we build other routines on. None is null.
  std::array<void*, 4> gemm{};  // by Type
  void* sscal = nullptr;
  void* dscal = nullptr;
  void* sasum = nullptr;

  void* flawed_ssymv = nullptr;  // null if the host's is sound

  // The entry points for a routine such as "dgemm". Null if there is none that is safe to call.
  void* fortran(const char* routine) const;
  void* cblas(const char* routine) const;

  // How many threads a large call would use now.
  Index threads() const;
};

// The library behind one family of names, searched for on first need and kept. Null if there is
// none, or FERRYBLAS_HOST_BLAS is "none".
const Library* library(Family family);

// Throws an Error if the code at `caller` was linked to a BLAS that has 64-bit integers under the
// plain names, because we would misread its arguments.
void refuse_wide_caller(const void* caller);

}  // namespace ferryblas::host
