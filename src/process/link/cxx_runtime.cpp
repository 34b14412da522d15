// Joins the C++ runtime that is linked into the library to that of the program.
//
// A shared libstdc++ or libgcc_s of ours would be loaded first, and hide the newer one that some
// module of the program brings. But exceptions cross between us and the program, and for that both
// must use one unwinder and one count of those in flight. So the first exception looks them up.
#include <cxxabi.h>
#include <dlfcn.h>
#include <unistd.h>
#include <unwind.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "process/fork.h"

namespace {

template <class Function, class Find>
Function* found_once(std::atomic<Function*>& slot, Find find) {
  if (slot == nullptr) {
    const ferryblas::ForkDeferred while_loading;
    Function* none = nullptr;
    slot.compare_exchange_strong(none, reinterpret_cast<Function*>(find()));
    dlerror();  // a failed search is not for the program to see
  }
  return slot;
}

void* in_unwinder(const char* name) {
  if (void* programs = dlsym(RTLD_DEFAULT, name)) return programs;
  if (void* library = dlopen("libgcc_s.so.1", RTLD_LAZY)) return dlsym(library, name);
  dprintf(STDERR_FILENO, "ferryblas: an error cannot be handled: %s\n", dlerror());
  std::abort();
}

// The C++ ABI fixes these members.
abi::__cxa_eh_globals* own_globals() {
  static constinit thread_local struct {
    void* caught;
    unsigned uncaught;
  } globals{};
  return reinterpret_cast<abi::__cxa_eh_globals*>(&globals);
}

}  // namespace

#define FORWARD(Result, name, parameters, arguments)                      \
  Result name parameters {                                                \
    static constinit std::atomic<Result(*) parameters> slot{nullptr};     \
    return found_once(slot, [] { return in_unwinder(#name); }) arguments; \
  }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {
FORWARD(_Unwind_Reason_Code, _Unwind_RaiseException, (_Unwind_Exception * e), (e))
FORWARD(_Unwind_Reason_Code, _Unwind_Resume_or_Rethrow, (_Unwind_Exception * e), (e))
FORWARD(_Unwind_Reason_Code, _Unwind_Backtrace, (_Unwind_Trace_Fn visit, void* data), (visit, data))
FORWARD(void, _Unwind_Resume, (_Unwind_Exception * e), (e))
FORWARD(void, _Unwind_DeleteException, (_Unwind_Exception * e), (e))
FORWARD(void*, _Unwind_GetLanguageSpecificData, (_Unwind_Context * c), (c))
FORWARD(_Unwind_Ptr, _Unwind_GetRegionStart, (_Unwind_Context * c), (c))
FORWARD(_Unwind_Ptr, _Unwind_GetDataRelBase, (_Unwind_Context * c), (c))
FORWARD(_Unwind_Ptr, _Unwind_GetTextRelBase, (_Unwind_Context * c), (c))
FORWARD(_Unwind_Ptr, _Unwind_GetIPInfo, (_Unwind_Context * c, int* is_exact), (c, is_exact))
FORWARD(void, _Unwind_SetIP, (_Unwind_Context * c, _Unwind_Ptr to), (c, to))
FORWARD(void, _Unwind_SetGR, (_Unwind_Context * c, int which, _Unwind_Word to), (c, which, to))
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

abi::__cxa_eh_globals* abi::__cxa_get_globals() noexcept {
  static constinit std::atomic<__cxa_eh_globals* (*)()> slot{nullptr};
  return found_once(slot, [] {
    void* programs = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD);
    return programs != nullptr ? dlsym(programs, "__cxa_get_globals")
                               : reinterpret_cast<void*>(own_globals);
  })();
}

abi::__cxa_eh_globals* abi::__cxa_get_globals_fast() noexcept { return __cxa_get_globals(); }
