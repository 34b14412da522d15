// A host BLAS: a library that takes calls which stay on the CPU. A process may hold several.
#pragma once

#include <array>
#include <string>

#include "core/scalar.h"
#include "host/symbol_scheme.h"
#include "process/modules.h"

namespace ferryblas::host {

// It holds no reference to its module: whoever keeps a Library must keep that loaded.
struct Library {
  SymbolScheme scheme = SymbolScheme::plain;
  std::string path;                // empty for plain_loops()
  std::string kind;                // such as "OpenBLAS 0.3.21 DYNAMIC_ARCH Haswell"
  bool is_tuned = false;           // not the reference, nor one that we do not know
  bool is_reference = false;       // Netlib's
  int (*count_threads)() = {};     // if it offers that
  Index assumed_threads = 1;       // if not
  const char* thread_setter = "";  // the symbol of its function that sets that number

  // What we build other routines on. Only the last three may be null.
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
  void set_threads(Index count) const;

  // A user who holds the host BLAS to so many threads wants no more of ours. 0 is no limit.
  Index copy_thread_limit() const;

  bool is_openblas() const { return kind.starts_with("OpenBLAS"); }

  friend bool operator==(const Library&, const Library&) = default;
};

// The module as a host BLAS for `scheme`. Null unless it has gemm in all four types, takes that
// scheme's integers, and is not ours. The result is never freed.
const Library* adopt(const Module& module, SymbolScheme scheme);

// A host that needs no loading, for a moment when none can be loaded. It has only a slow gemm.
const Library& plain_loops();

}  // namespace ferryblas::host
