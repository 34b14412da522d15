#include "host/library.h"

#include <algorithm>

#include "core/registry.h"
#include "core/text.h"
#include "host/abi.h"
#include "process/cores.h"
#include "process/image.h"

namespace ferryblas::host {
namespace {

// The libraries that we know by a symbol of theirs.
struct Brand {
  const char* name;
  const char* marker;
  const char* count_threads = "";
  const char* set_threads = "";
};
constexpr std::array<Brand, 8> brands{{
    {"OpenBLAS", "openblas_get_config", "openblas_get_num_threads", "openblas_set_num_threads"},
    {"MKL", "MKL_Get_Max_Threads", "MKL_Get_Max_Threads", "MKL_Set_Num_Threads"},
    {"BLIS", "bli_info_get_version_str", "bli_thread_get_num_threads",
     "bli_thread_set_num_threads"},
    {"FlexiBLAS", "flexiblas_avail", "flexiblas_get_num_threads", "flexiblas_set_num_threads"},
    {"ArmPL", "armplversion"},
    {"NVPL", "nvpl_blas_get_version", "nvpl_blas_get_max_threads", "nvpl_blas_set_num_threads"},
    {"ATLAS", "ATL_buildinfo"},
    {"BLIS", "dgemm_batch_"},  // Debian's build as libblas.so.3 hides BLIS's own names
}};

bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

// OpenBLAS names its kernels after a processor. It takes one that it does not know for a Prescott.
bool has_sse_kernels(const std::string& kind) {
  constexpr std::array cores{"katmai", "prescott", "core2",   "penryn", "dunnington",
                             "atom",   "nano",     "opteron", "bobcat", "barcelona"};
  const std::string words = lower_case(kind);
  return std::ranges::any_of(cores, [&](const char* core) { return contains(words, core); });
}

// The batches of OpenBLAS 0.3.29 and 0.3.34 crash on matrices of 8 x 8.
bool is_unsound(const Library& library, std::string_view routine) {
  return library.is_openblas() && contains(routine, "gemm_batch");
}

void identify(Library& library, const Module& module) {
  const auto find = [&](const char* name) {
    return module.find(Symbol(library.scheme, name).c_str());
  };
  const auto* brand = std::ranges::find_if(brands, find, &Brand::marker);
  if (brand == brands.end()) {
    // The reference's own helpers, which a library that was written afresh has no use for.
    library.is_reference = find("lsame_") != nullptr && find("dcabs1_") != nullptr;
    library.kind = library.is_reference ? "the reference BLAS" : "an unknown BLAS";
    return;
  }
  library.is_tuned = true;
  library.thread_setter = brand->set_threads;
  library.count_threads = reinterpret_cast<int (*)()>(find(brand->count_threads));
  if (library.count_threads == nullptr) library.assumed_threads = available_cores();
  const auto openblas_config = reinterpret_cast<const char* (*)()>(find(brands[0].marker));
  library.kind = openblas_config != nullptr ? openblas_config() : brand->name;
  if (has_sse_kernels(library.kind)) library.flawed_ssymv = find("ssymv_");
}

}  // namespace

void* Library::fortran(const char* routine) const {
  if (path.empty() || is_unsound(*this, routine)) return nullptr;
  const Module module = Module::if_loaded(path.c_str());
  void* entry = module.find(Symbol(scheme, routine, "_").c_str());
  const bool is_safe =
      entry != nullptr && !is_ours(entry) && returns_as_gfortran(scheme, module, routine);
  return is_safe ? entry : nullptr;
}

void* Library::cblas(const char* routine) const {
  if (path.empty() || is_unsound(*this, routine)) return nullptr;
  const Module module = Module::if_loaded(path.c_str());
  // The form of a complex dot that returns through a pointer is the one that all libraries share.
  const bool is_complex_dot = contains(routine, "dotu") || contains(routine, "dotc");
  void* entry =
      module.find(Symbol(scheme, "cblas_", routine, is_complex_dot ? "_sub" : "").c_str());
  if (entry == nullptr || is_ours(entry)) return nullptr;
  if (is_openblas() || kind == "MKL") return entry;
  // Others may call the Fortran routine by its name, which is ours again.
  return Image::holding(entry)->has_slot_for(Symbol(scheme, routine, "_").c_str()) ? nullptr
                                                                                   : entry;
}

Index Library::threads() const {
  return count_threads != nullptr ? std::max(count_threads(), 1) : assumed_threads;
}

// A BLAS that was built without threads says nothing of the user's wish, but OMP_NUM_THREADS does.
Index Library::copy_thread_limit() const {
  if (count_threads == nullptr) return 0;
  if (!kind.ends_with("SINGLE_THREADED")) return threads();
  const char* wish = std::getenv("OMP_NUM_THREADS");
  return wish != nullptr ? std::max(std::strtol(wish, nullptr, 10), 0L) : 0;
}

// BLIS takes 64 bits, and the others the lower 32 of the same register.
void Library::set_threads(Index count) const {
  void* setter = Module::if_loaded(path.c_str()).find(Symbol(scheme, thread_setter).c_str());
  if (setter != nullptr) reinterpret_cast<void (*)(Index)>(setter)(count);
}

const Library* adopt(const Module& module, SymbolScheme scheme) {
  Library library;
  library.scheme = scheme;
  library.path = module.path();
  if (library.path.empty() || is_trampoline(module)) return nullptr;
  library.gemm = {library.fortran("sgemm"), library.fortran("dgemm"), library.fortran("cgemm"),
                  library.fortran("zgemm")};
  if (std::ranges::count(library.gemm, nullptr) > 0 || !has_integers_of(scheme, module)) {
    return nullptr;
  }
  library.sscal = library.fortran("sscal");
  library.dscal = library.fortran("dscal");
  library.sasum = library.fortran("sasum");
  identify(library, module);
  static constinit Registry<Library> known;
  return &known.find_or_add([&](const Library& other) { return other == library; },
                            [&] { return library; });
}

}  // namespace ferryblas::host
