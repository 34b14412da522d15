// The assembly between a caller and our wrappers. It uses only registers that no call preserves and
// no argument travels in. A PLT entry may hold an argument for the loader's lazy binder in one
// more: mold's has the slot's index in r11, and all on AArch64 have its address in x16. The binder
// gets those as the PLT entry set them.
#pragma once

#include <atomic>
#include <cstddef>

#if defined(__x86_64__)
#define FERRYBLAS_STUB(record) "endbr64\n lea " record "(%rip), %r11\n jmp ferryblas_find_binding\n"
#elif defined(__aarch64__)
#define FERRYBLAS_STUB(record) \
  "bti c\n adrp x9, " record "\n add x9, x9, :lo12:" record "\n b ferryblas_find_binding\n"
#else
#error "The stubs are written for x86-64 and AArch64 only"
#endif

// The bindings for slots. Each has a thunk, which jumps to its target.
#define FERRYBLAS_BINDINGS 8192

namespace ferryblas::interpose {

struct Export;
struct Binding;

inline constexpr std::size_t thunk_bytes = 16;

struct Jump {
  Binding* binding;
  void* target;
};

#pragma GCC visibility push(hidden)
extern "C" {
extern char ferryblas_thunks[];
extern std::atomic<void*> ferryblas_passing_thread;  // see passage.h

// Two targets for a binding.
extern char ferryblas_enter_wrapper[];
extern char ferryblas_first_call[];

// What the assembly asks when it has a binding with no target yet, or no binding for a return
// address.
Jump ferryblas_jump_for_binding(Binding* binding);
Jump ferryblas_jump_for_address(Export* symbol, const void* return_address);
}
#pragma GCC visibility pop

}  // namespace ferryblas::interpose
