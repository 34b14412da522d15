#include "host/link.h"

#include <string>
#include <utility>

#include "core/fork.h"
#include "core/settings.h"
#include "core/untouched.h"
#include "host/abi.h"
#include "host/image.h"
#include "host/installed.h"
#include "host/services.h"

namespace ferryblas::host {
namespace {

// While we try out a library's ABI, it may call our symbols, whose links would try it out again.
constinit thread_local bool is_probing = false;

class Probing {
 public:
  Probing() = default;
  Probing(const Probing&) = delete;
  Probing& operator=(const Probing&) = delete;
  ~Probing() { is_probing = was_probing; }

  const bool was_probing = std::exchange(is_probing, true);
};

bool is_cblas(const Link& link) { return std::string_view(link.name()).find("cblas_") <= 6; }

// "zdotc" for any of its symbols.
std::string routine_of(const Link& link) {
  std::string_view name = link.name();
  for (const std::string_view prefix : {"scipy_", "cblas_"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  for (const std::string_view suffix : {"64_", "_sub", "_"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  return std::string(name);
}

void* find_next(const Link& link) {
  void* next = link.next;
  // What was there when the caller was loaded may have been unloaded since.
  const bool is_stale = next != nullptr && Module::holding(next).find(link.name()) != next;
  const bool is_unknown = next == nullptr && !link.was_bound_at_load;
  if (is_unknown || is_stale) next = next_in_global_scope(link.name());
  if (next == nullptr || is_ours(next)) next = next_in_local_scope(link.name(), link.caller);
  if (!link.has_slot && is_trampoline(Module::holding(next)))
    return nullptr;  // the call came by it

  // The loader would have kept it for the caller. A link with a slot ends with its module.
  if (next != nullptr &&
      !(link.has_slot && Module::holding(link.caller).find(link.name()) == next)) {
    Module::holding(next).keep_loaded();
  }
  return next;
}

// GSL's, or Netlib's by itself: all of CBLAS in plain loops, with no Fortran routine behind it.
bool is_bare_cblas(const Module& module, Family family) {
  return family == Family::plain && module.find("dgemm_") == nullptr &&
         module.find("cblas_xerbla") != nullptr && module.find("cblas_zher2k") != nullptr &&
         module.find("ATL_buildinfo") == nullptr;
}

// Sets `own`. Empty if we may take the caller's calls, and otherwise why not.
std::string examine(Link& link) {
  void* next = link.next;
  const Module module = Module::holding(next);
  if (!has_integers_of(link.family, module)) return "its integers are not known to match ours";
  const Symbol dgemm(link.family, "dgemm_");
  if (link.symbol->interface == Interface::lapack) {
    link.own = adopt(Module::holding(module.find(dgemm.c_str())), link.family);
    return {};
  }
  if (is_bare_cblas(module, link.family)) return {};
  const Library* own = link.own = adopt(module, link.family);
  if (own == nullptr) return "it is not a whole BLAS";
  if (is_cblas(link)) {
    return lies_beside(next, dgemm.c_str()) ? "" : "it is a layer over another library";
  }
  if (own->fortran(routine_of(link).c_str()) == next) return {};
  return std::string("those of ") + link.name() + ", which returns its value another way";
}

const Library* host_for(const Link& link) {
  const Library* own = link.own;
  if (own == nullptr) return default_library(link.family);
  if (link.family != Family::plain) return own;
  if (const Library* named = library_from_setting()) return named;
  const Library* tuned = own->is_reference ? installed_tuned_library() : nullptr;
  return tuned != nullptr ? tuned : own;
}

// The reference LAPACK keeps its callers, since its own calls of the BLAS come to us.
void bind_lapack(Link& link) {
  const Library* named = link.family == Family::plain ? library_from_setting() : nullptr;
  void* routine = named != nullptr ? named->fortran(routine_of(link).c_str()) : nullptr;
  if (routine == nullptr) routine = link.next;
  if (routine == nullptr) routine = default_lapack_routine(link.family, link.name());
  link.fortran = routine;
  link.library = host_for(link);
  if (routine != nullptr) note_service(link, Module::holding(routine).path(), "LAPACK");
}

}  // namespace

void* Link::choose_target(void* ours) {
  const KeepErrno keep_errno;
  const KeepFloatingPoint keep_floating_point;
  const ForkDeferred deferred;
  const Probing probing;
  void* found = find_next(*this);
  if (found != nullptr && probing.was_probing) return found;
  next = found;

  bool is_passed_on = found != nullptr && symbol->interface == Interface::helper;
  if (found != nullptr && !is_passed_on) {
    const std::string doubt = examine(*this);
    is_passed_on = !doubt.empty();
    if (is_passed_on) {
      note_service(*this, Module::holding(found).path(), "calls passed on: " + doubt);
    }
  }
  if (!is_passed_on && symbol->interface == Interface::lapack) bind_lapack(*this);
  return target = is_passed_on ? found : ours;
}

const Library* Link::bind() {
  if (settings().forbids_host_blas()) return nullptr;
  if (const Library* known = library) return known;
  const KeepFloatingPoint keep_floating_point;  // loading a library runs its constructors
  const ForkDeferred deferred;
  const Probing probing;
  const Library* host = host_for(*this);
  if (host == nullptr) return nullptr;
  const std::string routine = routine_of(*this);
  fortran = host->fortran(routine.c_str());
  cblas = host->cblas(routine.c_str());
  note_service(*this, host->path, host->kind);
  return library = host;
}

}  // namespace ferryblas::host
