#include "host/installed.h"

#include <unistd.h>

#include <atomic>
#include <optional>

#include "core/settings.h"
#include "core/text.h"
#include "host/abi.h"
#include "process/thread.h"

namespace ferryblas::host {
namespace {

constexpr std::array tuned_names{"libopenblas.so.0", "libmkl_rt.so.3", "libmkl_rt.so.2",
                                 "libblis.so.4", "libflexiblas.so.3"};

// When we are libblas.so.3 ourselves, only a path leads to the one that we stand in for.
constexpr std::array other_names{"libblas.so.3",
                                 "/usr/lib/" FERRYBLAS_MULTIARCH "/libblas.so.3",
                                 "/usr/lib/" FERRYBLAS_MULTIARCH "/blis-openmp/libblas.so.3",
                                 "/usr/lib/" FERRYBLAS_MULTIARCH "/blis-pthread/libblas.so.3",
                                 "/usr/lib/" FERRYBLAS_MULTIARCH "/blas/libblas.so.3",
                                 "/usr/lib64/libblas.so.3"};

// Takes no lock: threads that race all search, and find the same.
class Remembered {
 public:
  template <class Search>
  const Library* or_else(Search search) {
    if (!is_known_) {
      library_ = search();
      is_known_ = true;
    }
    return library_;
  }

 private:
  std::atomic<const Library*> library_{nullptr};
  std::atomic<bool> is_known_{false};
};

// The program did not ask for the threads that the library starts, so they take none of its
// signals.
Module load(const char* name) {
  const SignalsBlocked inherited;
  return Module::load(name);
}

template <class Names>
const Library* first_installed(const Names& names) {
  for (const char* name : names) {
    if (const Library* library = adopt(load(name), SymbolScheme::plain)) return library;
  }
  return nullptr;
}

// The names of a wheel's scheme belong to that wheel's library, wherever it was loaded.
const Library* first_loaded(SymbolScheme scheme) {
  for (const std::string& path : loaded_paths()) {
    if (path.find("blas", path.rfind('/') + 1) == path.npos) continue;
    Module module = Module::if_loaded(path.c_str());
    if (const Library* library = adopt(module, scheme)) {
      std::move(module).keep_loaded();
      return library;
    }
  }
  return nullptr;
}

}  // namespace

const Library* library_from_setting() {
  const std::string& path = settings().host_blas;
  if (settings().forbids_host_blas()) return nullptr;
  static constinit Remembered named;
  return named.or_else([&]() -> const Library* {
    if (path.empty()) return nullptr;
    const Library* library = adopt(load(path.c_str()), SymbolScheme::plain);
    static constinit std::atomic<bool> has_complained{false};
    if (library == nullptr && !has_complained.exchange(true)) {
      dprintf(STDERR_FILENO,
              "ferryblas: FERRYBLAS_HOST_BLAS must be none or the path of another BLAS with 32-bit "
              "integers, not %s; using the default\n",
              in_quotes(path).c_str());
    }
    return library;
  });
}

const Library* installed_tuned_library() {
  static constinit Remembered tuned;
  return tuned.or_else([] { return first_installed(tuned_names); });
}

const Library* default_library(SymbolScheme scheme) {
  static constinit std::array<Remembered, scheme_count> others;
  Remembered& other = others[static_cast<int>(scheme)];
  if (scheme != SymbolScheme::plain) {
    const Library* loaded = other.or_else([&] { return first_loaded(scheme); });
    return loaded != nullptr && !loaded->is_reference ? loaded
                                                      : default_library(SymbolScheme::plain);
  }
  if (const Library* library = library_from_setting()) return library;
  if (const Library* library = installed_tuned_library()) return library;
  return other.or_else([] { return first_installed(other_names); });
}

void* default_lapack_routine(SymbolScheme scheme, const char* symbol) {
  const auto find = [&](const Module& module) {
    void* routine = module.find(symbol);
    return routine != nullptr && !is_ours(routine) && has_integers_of(scheme, module) ? routine
                                                                                      : nullptr;
  };
  const Library* blas = default_library(scheme);
  void* routine = blas != nullptr ? find(Module::if_loaded(blas->path.c_str())) : nullptr;
  return routine != nullptr || scheme != SymbolScheme::plain ? routine
                                                             : find(load("liblapack.so.3"));
}

}  // namespace ferryblas::host
