#include "interpose/binding.h"

#include <string>
#include <utility>

#include "core/settings.h"
#include "host/abi.h"
#include "host/installed.h"
#include "interpose/services.h"
#include "interpose/slots.h"
#include "process/fork.h"
#include "process/image.h"
#include "process/untouched.h"

namespace ferryblas::interpose {
namespace {

// While we try out a library's ABI, it may call our symbols, whose bindings would try it out again.
constinit thread_local bool is_probing = false;

class Probing {
 public:
  Probing() = default;
  Probing(const Probing&) = delete;
  Probing& operator=(const Probing&) = delete;
  ~Probing() { is_probing = was_probing; }

  const bool was_probing = std::exchange(is_probing, true);
};

bool is_cblas(const Binding& binding) {
  return std::string_view(binding.name()).find("cblas_") <= 6;
}

void* find_next(const Binding& binding) {
  void* next = binding.next;
  // What was there when the caller was loaded may have been unloaded since.
  const bool is_stale = next != nullptr && Module::holding(next).find(binding.name()) != next;
  if (!binding.is_bound || is_stale) next = next_in_global_scope(binding.name());
  if (next == nullptr || is_ours(next)) next = next_in_local_scope(binding.name(), binding.caller);
  if (!binding.has_slot && host::is_trampoline(Module::holding(next)))
    return nullptr;  // the call has come through that trampoline

  // The loader would have kept that library loaded for the caller. That is needless if the caller
  // depends on it and has a slot, since such a binding ends with its module.
  if (next != nullptr &&
      !(binding.has_slot && Module::holding(binding.caller).find(binding.name()) == next)) {
    Module::holding(next).keep_loaded();
  }
  return next;
}

// GSL's, or Netlib's by itself: all of CBLAS in plain loops, with no Fortran routine behind it.
bool is_bare_cblas(const Module& module, host::SymbolScheme scheme) {
  return scheme == host::SymbolScheme::plain && module.find("dgemm_") == nullptr &&
         module.find("cblas_xerbla") != nullptr && module.find("cblas_zher2k") != nullptr &&
         module.find("ATL_buildinfo") == nullptr;
}

bool is_batch(const Binding& binding) { return routine_of(binding).substr(1, 10) == "gemm_batch"; }

// A caller with no slot has asked for us by name, unless we are global. One that is linked to us
// keeps a BLAS that it is linked to as well.
bool expects_another(const Binding& binding) {
  if (!binding.has_slot && !are_we_global()) return false;
  return !is_linked_to_us(binding.caller) || is_linked_to_another(binding.caller, binding.name());
}

// A caller that is linked to us never gets OpenBLAS's batches, which crash.
bool is_callers_own(const host::Library& library, const Binding& binding) {
  return !library.is_reference && expects_another(binding) &&
         !(library.is_openblas() && is_batch(binding) && is_linked_to_us(binding.caller));
}

// The same as examine(), for a CBLAS routine of the caller's own BLAS.
std::string examine_own_cblas(const Binding& binding, const Module& module) {
  const host::Library& own = *binding.own;
  // A LAPACK in the library would explain its slot for the Fortran routine too.
  const bool calls_fortran_by_name =
      !own.is_openblas() && own.cblas(routine_of(binding).c_str()) == nullptr &&
      module.find(host::Symbol(binding.scheme, "dgetrf_").c_str()) == nullptr;
  return calls_fortran_by_name ? "those of CBLAS, which come back under Fortran's names" : "";
}

// Sets `own` and `has_own_blas`. Empty if we may take the caller's calls, and otherwise why not.
std::string examine(Binding& binding) {
  void* next = binding.next;
  const Module module = Module::holding(next);
  if (!has_integers_of(binding.scheme, module)) return "its integers are not known to match ours";
  const host::Symbol dgemm(binding.scheme, "dgemm_");
  if (binding.symbol->interface == Interface::lapack) {
    // Other libraries have a dqrls with other arguments, or a dqrdc2 of their own making.
    const bool is_of_r = routine_of(binding).starts_with("dqr");
    if (is_of_r && !lies_beside(next, "Rf_eval")) return "it is not R's";
    binding.own = adopt(Module::holding(module.find(dgemm.c_str())), binding.scheme);
    return {};
  }
  if (is_bare_cblas(module, binding.scheme)) return {};
  const host::Library* own = binding.own = adopt(module, binding.scheme);
  if (own == nullptr) return "it is not a whole BLAS";
  binding.has_own_blas = is_callers_own(*own, binding);
  const std::string routine = routine_of(binding);
  if (binding.has_own_blas && own->is_openblas() &&
      (routine == "cgemm_batch_strided" || routine == "zgemm_batch_strided")) {
    return "those of complex strided batches, whose strides it may count in real numbers";
  }
  if (is_cblas(binding)) {
    if (!lies_beside(next, dgemm.c_str())) return "it is a layer over another library";
    return binding.has_own_blas ? examine_own_cblas(binding, module) : "";
  }
  if (returns_as_gfortran(binding.scheme, module, routine)) return {};
  return std::string("those of ") + binding.name() + ", which returns its value another way";
}

const host::Library* host_for(const Binding& binding) {
  const host::Library* own = binding.own;
  if (own == nullptr) return host::default_library(binding.scheme);
  if (binding.scheme != host::SymbolScheme::plain) return own;
  if (const host::Library* named = host::library_from_setting()) return named;
  const host::Library* tuned = own->is_reference ? host::installed_tuned_library() : nullptr;
  return tuned != nullptr ? tuned : own;
}

// The reference LAPACK keeps its callers, since its own calls of the BLAS come to us.
void bind_lapack(Binding& binding) {
  const host::Library* named =
      binding.scheme == host::SymbolScheme::plain ? host::library_from_setting() : nullptr;
  void* routine = named != nullptr ? named->fortran(routine_of(binding).c_str()) : nullptr;
  if (routine == nullptr) routine = binding.next;
  if (routine == nullptr) routine = default_lapack_routine(binding.scheme, binding.name());
  binding.fortran = routine;
  binding.is_served_by_own = routine != nullptr && routine == binding.next;
  binding.library = host_for(binding);
  if (routine != nullptr) note_service(binding, Module::holding(routine).path(), "LAPACK");
}

}  // namespace

std::string routine_of(const Binding& binding) {
  std::string_view name = binding.name();
  for (const std::string_view prefix : {"scipy_", "cblas_"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  for (const std::string_view suffix : {"64_", "_sub", "_"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  return std::string(name);
}

void* Binding::choose_target(void* ours) {
  const ErrnoGuard errno_guard;
  const FloatingPointGuard floating_point_guard;
  const ForkDeferred deferred;
  const Probing probing;
  void* found = find_next(*this);
  if (found != nullptr && probing.was_probing) return found;
  next = found;
  if (found != nullptr) is_bound = true;

  const bool is_helper = symbol->interface == Interface::helper;
  const std::string doubt = found != nullptr && !is_helper ? examine(*this) : "";
  bool is_passed_on = found != nullptr && (is_helper || !doubt.empty());
  if (is_passed_on && !expects_another(*this)) {
    // It may be there only because we loaded it: MKL puts itself into the global scope.
    is_passed_on = false;
    next = nullptr;
    own = nullptr;
  }
  if (is_passed_on && !is_helper)
    note_service(*this, Module::holding(found).path(), "calls passed on: " + doubt);
  if (!is_passed_on && symbol->interface == Interface::lapack) bind_lapack(*this);
  if (!is_passed_on && symbol->interface == Interface::blas) bind();
  return target = is_passed_on ? found : ours;
}

const host::Library* Binding::bind() {
  if (settings().forbids_host_blas()) return nullptr;
  if (const host::Library* known = library) return known;
  const FloatingPointGuard floating_point_guard;  // loading a library runs its constructors
  const ForkDeferred deferred;
  const Probing probing;
  const host::Library* host = host_for(*this);
  if (host == nullptr) return nullptr;
  const std::string routine = routine_of(*this);
  // Fortran takes each integer by address, so a narrower host reads its lower half. A batch has
  // arrays of them.
  const bool has_same_width = has_wide_integers(host->scheme) == has_wide_integers(scheme);
  if (has_same_width || !is_batch(*this)) fortran = host->fortran(routine.c_str());
  if (has_same_width) cblas = host->cblas(routine.c_str());
  is_served_by_own = has_own_blas && host == own;
  if (has_same_width) direct = (is_served_by_own ? next : is_cblas(*this) ? cblas : fortran).load();
  note_service(*this, host->path, host->kind);
  return library = host;
}

}  // namespace ferryblas::interpose
