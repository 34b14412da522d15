#include "numpy/install.h"

#include <string>

#include "core/settings.h"
#include "interpose/slots.h"
#include "numpy/hook.h"
#include "numpy/python.h"
#include "process/image.h"
#include "process/untouched.h"
#include "stats/clock.h"

namespace ferryblas::numpy {
namespace {

constinit std::atomic<bool> are_wanted{true};

// The versions of NumPy's C API whose loops ours have been compared with.
constexpr unsigned version_1_24 = 0x10, version_2_6 = 0x17;

// NumPy's NPY_TYPES.
int type_number(Element element, Type type) {
  if (element == Element::integer) return 5;
  const bool has_two_parts =
      element == Element::complex || (element == Element::scalar && parts(type) == 2);
  return (has_two_parts ? 14 : 11) + (is_double(type) ? 1 : 0);
}

// The NumPy that has been imported. It needs the GIL, and may leave an exception set.
class Numpy {
 public:
  explicit Numpy(const Python& python) : python_(python) {}

  bool is_ready() const { return array_api_ && ufunc_api_ && global("solve") != nullptr; }

  bool is_known() const {
    const auto feature_version = reinterpret_cast<unsigned (*)()>(array_api_[211]);
    return version_1_24 <= feature_version() && feature_version() <= version_2_6;
  }

  void install(Hook& hook) const {
    PyObject* ufunc = ufunc_of(hook);
    if (ufunc == nullptr || !replace(ufunc, hook, entry_of(hook), hook.original)) return;

    // There is none if NumPy has its own LAPACK built in, or if the loop was someone else's.
    auto* binding = interpose::binding_of(reinterpret_cast<void*>(hook.original), hook.called);
    if (binding == nullptr) return remove(hook);
    hook.binding = binding;
    hook.is_installed = true;
  }

  // If another loop has been put in front of ours, ours stays behind it, and passes all calls on.
  void remove(Hook& hook) const {
    PyObject* ufunc = ufunc_of(hook);
    LoopFunction found = nullptr;
    if (ufunc == nullptr || !replace(ufunc, hook, hook.original, found)) return;
    hook.is_installed = found != entry_of(hook);
    if (hook.is_installed) replace(ufunc, hook, found, found);
  }

 private:
  PyObject* global(const char* name) const {
    for (const char* module : {"numpy.linalg._umath_linalg", "numpy._core._multiarray_umath",
                               "numpy.core._multiarray_umath"}) {
      if (PyObject* found = python_.global(module, name)) return found;
    }
    return nullptr;
  }

  void** api(const char* name) const {
    PyObject* capsule = global(name);
    return static_cast<void**>(capsule ? python_.PyCapsule_GetPointer(capsule, nullptr) : nullptr);
  }

  PyObject* ufunc_of(const Hook& hook) const {
    PyObject* found = find(hook.gufunc);
    return found != nullptr || hook.formerly.name == nullptr ? found : find(hook.formerly);
  }

  // Null unless it is a ufunc with that signature.
  PyObject* find(const Gufunc& gufunc) const {
    PyObject* found = global(gufunc.name);
    if (found == nullptr || python_.own(python_.PyObject_Type(found)).get() != ufunc_api_[0])
      return nullptr;
    const auto signature = python_.own(python_.PyObject_GetAttrString(found, "signature"));
    const char* text =
        signature ? python_.PyUnicode_AsUTF8AndSize(signature.get(), nullptr) : nullptr;
    python_.PyErr_Clear();
    std::string compact = text != nullptr ? text : "";
    std::erase(compact, ' ');
    return compact == gufunc.signature ? found : nullptr;
  }

  // PyUFunc_ReplaceLoopBySignature. False if there is no loop for the hook's types.
  bool replace(PyObject* ufunc, const Hook& hook, LoopFunction wanted, LoopFunction& former) const {
    std::array<int, most_operands> types{};
    for (int i = 0; i < hook.signature.count; ++i)
      types[i] = type_number(hook.signature.operands[i].element, hook.type);
    using Replace = int (*)(PyObject*, LoopFunction, const int*, LoopFunction*);
    return reinterpret_cast<Replace>(ufunc_api_[30])(ufunc, wanted, types.data(), &former) == 0;
  }

  const Python& python_;
  void** array_api_ = api("_ARRAY_API");
  void** ufunc_api_ = api("_UFUNC_API");
};

// NumPy's own loops copy each column by the BLAS. No device gains on that, and merely looking at
// those calls would slow a stack of tiny matrices by up to a sixth.
void ignore_copies() {
  const void* in_linalg = reinterpret_cast<void*>(hooks().back().original);
  for (const char* routine : {"dcopy", "zcopy"}) {
    if (auto* binding = interpose::binding_of(in_linalg, routine)) interpose::step_aside(*binding);
  }
}

// Makes the loops what `are_wanted` says. False if NumPy is not ready for that.
bool update_loops(const Python& python) {
  const Numpy numpy(python);
  const bool is_ready = numpy.is_ready();
  python.PyErr_Clear();
  if (!is_ready || !numpy.is_known()) return is_ready;
  for (Hook& hook : hooks()) {
    if (hook.is_installed != are_wanted) are_wanted ? numpy.install(hook) : numpy.remove(hook);
  }
  if (are_wanted && settings().mode == Mode::automatic) ignore_copies();
  return true;
}

// CPython runs this between two instructions. The module may make its gufuncs a few instructions
// later, or never.
int install_when_ready(void* deadline) {
  const ErrnoGuard errno_guard;
  static const Python python;
  if (!update_loops(python) && now() < reinterpret_cast<Index>(deadline))
    python.Py_AddPendingCall(install_when_ready, deadline);
  return 0;
}

}  // namespace

void note_load(const void* starting) {
  constexpr Index patience = 250'000'000;  // nanoseconds
  const ErrnoGuard errno_guard;
  const auto image = Image::holding(starting);
  if (!image || !image->defines("PyInit__umath_linalg")) return;
  if (const Python python; python.is_running())
    python.Py_AddPendingCall(install_when_ready, reinterpret_cast<void*>(now() + patience));
}

void switch_loops(bool is_on) {
  are_wanted = is_on;
  const Python python;
  if (!python.is_running()) return;
  const int state = python.PyGILState_Ensure();
  update_loops(python);
  python.PyGILState_Release(state);
}

}  // namespace ferryblas::numpy
