#include "interpose/stubs.h"

#include "interpose/binding.h"

namespace ferryblas::interpose {

// The offsets in the code below.
static_assert(offsetof(Export, by_address) == 0 && sizeof(Export) == 48);
static_assert(offsetof(Binding, target) == 0 && offsetof(Binding, wrapper) == 8 &&
              offsetof(Binding, begin) == 16 && offsetof(Binding, end) == 24 &&
              offsetof(Binding, sibling) == 32 && offsetof(Binding, caller) == 72 &&
              offsetof(Binding, next) == 96 && sizeof(Binding) == 128);

[[gnu::used]] alignas(64) constinit std::atomic<void*> ferryblas_passing_thread{nullptr};

#define TEXT(number) #number
#define AS_TEXT(macro) TEXT(macro)

asm(".set binding_count, " AS_TEXT(FERRYBLAS_BINDINGS) R"(
  .pushsection .text

  .macro entry name
  .balign 16
  .globl \name
  .hidden \name
  .type \name, %function
\name:
  .endm
)"
#if defined(__x86_64__)
                                                       // An Export is in r11, and a Binding in r10.
                                                       R"(
  .macro ask function, about
  sub $200, %rsp
  .cfi_adjust_cfa_offset 200
  .set at, 0
  .irp register, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
  movups %\register, at(%rsp)
  .set at, at + 16
  .endr
  .irp register, rdi, rsi, rdx, rcx, r8, r9, rax, r11
  mov %\register, at(%rsp)
  .set at, at + 8
  .endr
  mov %\about, %rdi
  mov 200(%rsp), %rsi
  call \function
  mov %rax, %r10
  mov %rdx, 192(%rsp)
  .set at, 0
  .irp register, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
  movups at(%rsp), %\register
  .set at, at + 16
  .endr
  .irp register, rdi, rsi, rdx, rcx, r8, r9, rax, r11
  mov at(%rsp), %\register
  .set at, at + 8
  .endr
  add $200, %rsp
  .cfi_adjust_cfa_offset -200
  jmp *-8(%rsp)
  .endm

  .cfi_startproc
  entry ferryblas_find_binding
  mov %r11, -8(%rsp)
  mov (%r11), %r10
  mov (%rsp), %r11
1:
  test %r10, %r10
  jz 3f
  cmp 16(%r10), %r11
  jb 2f
  cmp 24(%r10), %r11
  jae 2f
  jmp *(%r10)
2:
  mov 32(%r10), %r10
  jmp 1b
3:
  mov -8(%rsp), %r11
  ask ferryblas_jump_for_address, r11

  entry ferryblas_first_call
  endbr64
  ask ferryblas_jump_for_binding, r10

  entry ferryblas_enter_wrapper
  endbr64
  mov %fs:0, %r11
  cmp ferryblas_passing_thread(%rip), %r11
  je 5f
4:
  movaps %xmm2, %xmm3
  movaps %xmm1, %xmm2
  movaps %xmm0, %xmm1
  movq %r10, %xmm0
  jmp *8(%r10)
5:
  mov 96(%r10), %r11
  test %r11, %r11
  jz 4b
  jmp *%r11

  entry ferryblas_thunks
  .set at, 0
  .rept binding_count
  endbr64
  lea ferryblas_bindings + at(%rip), %r10
  jmp *(%r10)
  .balign 16
  .set at, at + 128
  .endr
  .cfi_endproc
)"
#else
                                                       // An Export is in x9, and a Binding in x10.
                                                       // The loader's binder wants its slot in x16.
                                                       R"(
  .macro move_arguments pair
  \pair x29, x30, [sp]
  \pair x0, x1, [sp, 16]
  \pair x2, x3, [sp, 32]
  \pair x4, x5, [sp, 48]
  \pair x6, x7, [sp, 64]
  \pair x8, x9, [sp, 80]
  \pair q0, q1, [sp, 96]
  \pair q2, q3, [sp, 128]
  \pair q4, q5, [sp, 160]
  \pair q6, q7, [sp, 192]
  .endm

  .macro ask function, about
  sub sp, sp, 224
  .cfi_adjust_cfa_offset 224
  move_arguments stp
  .cfi_rel_offset x30, 8
  mov x0, \about
  mov x1, x30
  bl \function
  mov x10, x0
  mov x17, x1
  move_arguments ldp
  .cfi_restore x30
  add sp, sp, 224
  .cfi_adjust_cfa_offset -224
  ldr x16, [x10, 72]
  br x17
  .endm

  .cfi_startproc
  entry ferryblas_find_binding
  ldar x10, [x9]
1:
  cbz x10, 3f
  ldp x11, x12, [x10, 16]
  cmp x30, x11
  b.lo 2f
  cmp x30, x12
  b.lo .Lto_target
2:
  ldr x10, [x10, 32]
  b 1b
3:
  ask ferryblas_jump_for_address, x9

.Lto_target:
  ldar x17, [x10]
  br x17

  entry ferryblas_first_call
  bti c
  ask ferryblas_jump_for_binding, x10

  entry ferryblas_enter_wrapper
  bti c
  mrs x11, tpidr_el0
  adrp x12, ferryblas_passing_thread
  ldr x12, [x12, :lo12:ferryblas_passing_thread]
  cmp x11, x12
  b.eq 5f
4:
  fmov d3, d2
  fmov d2, d1
  fmov d1, d0
  fmov d0, x10
  ldr x17, [x10, 8]
  br x17
5:
  ldr x17, [x10, 96]
  cbz x17, 4b
  br x17

  entry ferryblas_thunks
  .set at, 0
  .rept binding_count
  bti c
  adrp x10, ferryblas_bindings + at
  add x10, x10, :lo12:ferryblas_bindings + at
  b .Lto_target
  .set at, at + 128
  .endr
  .cfi_endproc
)"
#endif
                                                       ".popsection");

}  // namespace ferryblas::interpose
