// The assembly between a caller and our wrappers. It uses only registers that no call preserves and
// no argument travels in.
#pragma once

#include <cstddef>

#if defined(__x86_64__)
#define FERRYBLAS_STUB(record) "endbr64\n lea " record "(%rip), %r10\n jmp ferryblas_find_link\n"
#elif defined(__aarch64__)
#define FERRYBLAS_STUB(record) \
  "bti c\n adrp x9, " record "\n add x9, x9, :lo12:" record "\n b ferryblas_find_link\n"
#else
#error "The stubs are written for x86-64 and AArch64 only"
#endif

// The links for slots. Each has a thunk, which jumps to its target.
#define FERRYBLAS_LINKS 8192

namespace ferryblas::host {

struct Export;
struct Link;

inline constexpr std::size_t thunk_bytes = 16;

struct Jump {
  Link* link;
  void* target;
};

#pragma GCC visibility push(hidden)
extern "C" {
extern char ferryblas_thunks[];

// Two targets for a link.
extern char ferryblas_enter_wrapper[];
extern char ferryblas_first_call[];

// What the assembly asks when it has a link with no target yet, or no link for a return address.
Jump ferryblas_jump_for_link(Link* link);
Jump ferryblas_jump_for_address(Export* symbol, const void* return_address);
}
#pragma GCC visibility pop

}  // namespace ferryblas::host
