#include "host/library.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>

#include "core/node.h"
#include "core/settings.h"
#include "core/text.h"
#include "ferryblas_error.h"
#include "host/fortran.h"

namespace ferryblas::host {
namespace {

// The libraries that we know by a symbol of theirs.
struct Brand {
  const char* name;
  const char* marker;
  const char* count_threads;
  bool has_own_cblas;
};
constexpr std::array<Brand, 8> brands{{
    {"OpenBLAS", "openblas_get_config", "openblas_get_num_threads", true},
    {"MKL", "MKL_Get_Version", "MKL_Get_Max_Threads", true},
    {"BLIS", "bli_info_get_version_str", "bli_thread_get_num_threads", false},
    {"FlexiBLAS", "flexiblas_avail", "flexiblas_get_num_threads", false},
    {"ArmPL", "armplversion", "", false},
    {"NVPL", "nvpl_blas_get_version", "nvpl_blas_get_max_threads", false},
    {"ATLAS", "ATL_buildinfo", "", false},
    {"BLIS", "dgemm_batch_", "", false},  // Debian's build as libblas.so.3 hides BLIS's own names
}};

constexpr std::array tuned_names{"libopenblas.so.0", "libmkl_rt.so.3", "libmkl_rt.so.2",
                                 "libblis.so.4", "libflexiblas.so.3"};

// When we are libblas.so.3 ourselves, only a path leads to the one that we stand in for.
constexpr std::array other_names{"libblas.so.3",
                                 "/usr/lib/" FERRYBLAS_MULTIARCH "/libblas.so.3",
                                 "/usr/lib/" FERRYBLAS_MULTIARCH "/blis-openmp/libblas.so.3",
                                 "/usr/lib/" FERRYBLAS_MULTIARCH "/blis-pthread/libblas.so.3",
                                 "/usr/lib/" FERRYBLAS_MULTIARCH "/blas/libblas.so.3",
                                 "/usr/lib64/libblas.so.3"};

bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

bool is_named_like_a_blas(std::string_view file) {
  return contains(file, "blas") || contains(file, "blis") || contains(file, "mkl") ||
         contains(file, "armpl");
}

// The length is 1 to a library that reads 32 bits of it, and negative to one that reads all 64.
bool reads_wide_integers(void* idamax) {
  constexpr auto length = static_cast<Index>(0xffff'ffff'0000'0001);
  return call_fortran<std::int32_t>(idamax, length, 1.0, Index{1}) == 0;
}

// OpenBLAS names its kernels after a processor. It takes one that it does not know for a Prescott.
bool has_sse_kernels(const std::string& kind) {
  constexpr std::array cores{"katmai", "prescott", "core2",   "penryn", "dunnington",
                             "atom",   "nano",     "opteron", "bobcat", "barcelona"};
  const std::string words = lower_case(kind);
  return std::ranges::any_of(cores, [&](const char* core) { return contains(words, core); });
}

void identify(Library& library) {
  const auto find = [&](const char* name) {
    return library.module.find(Symbol(library.family, name).c_str());
  };
  library.kind = "a reference or unknown BLAS";
  const auto* brand = std::ranges::find_if(brands, find, &Brand::marker);
  if (brand == brands.end()) return;
  library.is_tuned = true;
  library.has_own_cblas = brand->has_own_cblas;
  library.count_threads = reinterpret_cast<int (*)()>(find(brand->count_threads));
  if (library.count_threads == nullptr) library.assumed_threads = available_cores();
  const auto openblas_config = reinterpret_cast<const char* (*)()>(find(brands[0].marker));
  library.kind = openblas_config != nullptr ? openblas_config() : brand->name;
  if (has_sse_kernels(library.kind)) library.flawed_ssymv = library.fortran("ssymv");
}

// The module as a host BLAS for `family`, if it is a whole BLAS, not ours, with the right integers.
std::optional<Library> adopt(Module module, Family family) {
  Library library;
  library.module = std::move(module);
  library.family = family;
  bool is_whole = true;
  const auto needed = [&](const char* routine) {
    void* entry = library.fortran(routine);
    is_whole = is_whole && entry != nullptr;
    return entry;
  };
  void* idamax = needed("idamax");
  library.gemm = {needed("sgemm"), needed("dgemm"), needed("cgemm"), needed("zgemm")};
  library.sscal = needed("sscal");
  library.dscal = needed("dscal");
  library.sasum = needed("sasum");
  if (!is_whole || is_ours(idamax)) return std::nullopt;
  if (reads_wide_integers(idamax) != has_wide_integers(family)) return std::nullopt;
  library.path = path_holding(idamax);
  identify(library);
  return library;
}

std::optional<Library> from_setting() {
  const std::string& path = settings().host_blas;
  if (path.empty()) return std::nullopt;
  auto library = adopt(Module::load(path.c_str()), Family::plain);
  if (!library) {
    dprintf(STDERR_FILENO,
            "ferryblas: FERRYBLAS_HOST_BLAS must be none or the path of another BLAS with 32-bit "
            "integers, not %s; using the default\n",
            in_quotes(path).c_str());
  }
  return library;
}

template <class Names>
std::optional<Library> first_installed(const Names& names) {
  for (const char* name : names) {
    if (auto library = adopt(Module::load(name), Family::plain)) return library;
  }
  return std::nullopt;
}

std::optional<Library> search(Family family) {
  if (family == Family::plain) {
    if (auto library = from_setting()) return library;
  }
  std::optional<Library> untuned;
  for (const std::string& path : loaded_paths(is_named_like_a_blas)) {
    auto library = adopt(Module::if_loaded(path.c_str()), family);
    if (library && library->is_tuned) return library;
    if (!untuned) untuned = std::move(library);
  }
  if (family != Family::plain) return untuned;
  if (auto library = first_installed(tuned_names)) return library;
  return untuned ? std::move(untuned) : first_installed(other_names);
}

}  // namespace

void* Library::fortran(const char* routine) const {
  return module.find(Symbol(family, routine, "_").c_str());
}

void* Library::cblas(const char* routine) const {
  if (!has_own_cblas) return nullptr;
  // The form of a complex dot that returns through a pointer is the one that all libraries share.
  void* through_pointer = contains(routine, "dotu") || contains(routine, "dotc")
                              ? module.find(Symbol(family, "cblas_", routine, "_sub").c_str())
                              : nullptr;
  return through_pointer != nullptr ? through_pointer
                                    : module.find(Symbol(family, "cblas_", routine).c_str());
}

Index Library::threads() const {
  return count_threads != nullptr ? std::max(count_threads(), 1) : assumed_threads;
}

const Library* library(Family family) {
  // No lock: threads that race all search, and one result is kept.
  static constinit std::array<std::atomic<const std::optional<Library>*>, family_count> found{};
  if (settings().forbids_host_blas()) return nullptr;
  auto& slot = found[static_cast<int>(family)];
  const std::optional<Library>* known = slot;
  if (known == nullptr) {
    auto fresh = std::make_unique<const std::optional<Library>>(search(family));
    if (slot.compare_exchange_strong(known, fresh.get())) known = fresh.release();
  }
  return known->has_value() ? &known->value() : nullptr;
}

void refuse_wide_caller(const void* caller) {
  const auto may_be_wide = [](std::string_view file) {
    return is_named_like_a_blas(file) && contains(file, "64") && !contains(file, "64_");
  };
  if (loaded_paths(may_be_wide).empty()) return;
  void* idamax = foreign_symbol("idamax_", caller, true);
  if (idamax == nullptr || !reads_wide_integers(idamax)) return;
  throw Error("this program is built on " + path_holding(idamax) +
              ", which has 64-bit integers under the names where ferryblas takes 32-bit ones; "
              "run it without ferryblas");
}

}  // namespace ferryblas::host
