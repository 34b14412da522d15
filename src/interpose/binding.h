// What ties one module's calls of one of our symbols to that module's own host.
//
// An exported symbol is a stub of two instructions. It finds the caller's Binding and jumps on: to
// our wrapper for the routine, or, if we are not sure of the caller's ABI, to the function that the
// caller would have reached without us, with every register and the stack as they came.
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>

#include "core/settings.h"
#include "host/library.h"
#include "interpose/stubs.h"

namespace ferryblas::interpose {

struct Binding;

enum class Interface : std::uintptr_t {
  blas,
  lapack,
  helper,  // such as lsame_: ours serves only a caller that has no other
};

// One of our symbols. FERRYBLAS_EXPORT lays these out.
struct Export {
  std::atomic<Binding*> by_address;  // the bindings of callers known only by their return address
  Binding* by_slot;                  // the others, for the thread that is loading a module
  void* stub;
  void* wrapper;
  const char* name;
  Interface interface;
};

// Takes no lock: threads that race store the same values.
struct alignas(128) Binding {
  // The stubs read these.
  std::atomic<void*> target{nullptr};  // where a call goes now
  void* wrapper = nullptr;
  std::uintptr_t begin = 0;  // the return addresses that it serves, if it has no slot
  std::uintptr_t end = 0;
  Binding* sibling = nullptr;  // in its export's list, or the interim one that it replaced

  // The host and its entry points for the routine, any of which it may lack. For LAPACK only
  // `fortran` is used, and the library is the BLAS beside it.
  std::atomic<const host::Library*> library{nullptr};
  std::atomic<void*> fortran{nullptr};
  std::atomic<void*> direct{nullptr};  // the one that takes this symbol's arguments as they come

  Export* symbol = nullptr;
  const void* caller = nullptr;  // an address in the calling module: its slot, if it has one
  std::atomic<void*> cblas{nullptr};
  std::atomic<void*> binder{nullptr};  // the loader's way to bind that slot, until it has done so
  std::atomic<void*> next{nullptr};    // what the caller would have reached without us
  std::atomic<const host::Library*> own{nullptr};  // the BLAS that holds it, if we can use that
  std::atomic<Binding*> interim{nullptr};  // serves instead while the loader cannot be asked
  host::SymbolScheme scheme = host::SymbolScheme::plain;
  bool has_slot = false;
  bool is_interim = false;

  // Whether `next` has the global scope's final answer. A lazy slot gets that at its first call.
  std::atomic<bool> is_bound{false};

  // Whether `next` is in a BLAS of the caller's own, which judges its arguments. If not, Netlib's
  // rules hold: the caller is linked to us, or has the reference.
  std::atomic<bool> has_own_blas{false};
  std::atomic<bool> is_served_by_own{false};  // the host's routine is `next`, quirks and all

  const char* name() const { return symbol->name; }

  // `next` if the caller's own library takes the calls that stay on the host, and otherwise null.
  void* own_routine() const {
    const bool serves =
        is_served_by_own.load(std::memory_order_acquire) && !settings().forbids_host_blas();
    return serves ? next.load(std::memory_order_relaxed) : nullptr;
  }

  // Finds `next` and the host, and returns where this call should go: to `next`, or to `ours`. That
  // becomes the target.
  void* choose_target(void* ours);

  // Looks a BLAS routine up in the caller's host, if that is still to do. Returns the host: null if
  // there is none, or FERRYBLAS_HOST_BLAS is "none".
  const host::Library* bind();
};

// The first parameter of a wrapper. It travels in a floating-point register, so that the integer
// registers and the stack stay as the caller left them. At most three of the other parameters may
// be floating-point numbers.
struct Caller {
  double bits;

  Binding& binding() const { return *std::bit_cast<Binding*>(bits); }
};

}  // namespace ferryblas::interpose

// Goes before the definition of a wrapper, which only assembly refers to.
#define FERRYBLAS_WRAPPER extern "C" __attribute__((used))

// Exports `symbol`, of that Interface, whose calls go to the wrapper symbol##_wrapper.
#define FERRYBLAS_EXPORT(symbol, interface) FERRYBLAS_EXPORT_AS(symbol, symbol##_wrapper, interface)

#define FERRYBLAS_INTERFACE_blas "0"
#define FERRYBLAS_INTERFACE_lapack "1"
#define FERRYBLAS_INTERFACE_helper "2"

// clang-format off
#define FERRYBLAS_EXPORT_AS(symbol, wrapper, interface)                                   \
  asm(".pushsection .text.ferryblas_stubs, \"ax\"\n"                                      \
      ".balign 16\n"                                                                      \
      ".globl " #symbol "\n"                                                              \
      ".type " #symbol ", %function\n"                                                    \
      #symbol ": 0:\n"                                                                    \
      FERRYBLAS_STUB("1f")                                                                \
      ".size " #symbol ", . - 0b\n"                                                       \
      ".section ferryblas_exports, \"aw\"\n"                                              \
      ".balign 8\n"                                                                       \
      "1: .quad 0, 0, 0b, " #wrapper ", 2f, " FERRYBLAS_INTERFACE_##interface "\n"        \
      ".section .rodata.ferryblas_names, \"a\"\n"                                         \
      "2: .asciz \"" #symbol "\"\n"                                                       \
      ".popsection");
// clang-format on
