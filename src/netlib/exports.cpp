// Turns each line of routines.inc into its exported functions. The macros only paste names and
// count arguments; the types come from the routine's own signature, by way of wire.h.
#include <cstdint>

#include "netlib/batch.h"
#include "netlib/level1.h"
#include "netlib/level2.h"
#include "netlib/level3.h"
#include "netlib/scalars.h"
#include "netlib/wire.h"

// AFTER_FIRST_n(F, x) is F(1, x), ..., F(n - 1, x), each with a comma before it.
#define AFTER_FIRST_1(F, x)
#define AFTER_FIRST_2(F, x) AFTER_FIRST_1(F, x), F(1, x)
#define AFTER_FIRST_3(F, x) AFTER_FIRST_2(F, x), F(2, x)
#define AFTER_FIRST_4(F, x) AFTER_FIRST_3(F, x), F(3, x)
#define AFTER_FIRST_5(F, x) AFTER_FIRST_4(F, x), F(4, x)
#define AFTER_FIRST_6(F, x) AFTER_FIRST_5(F, x), F(5, x)
#define AFTER_FIRST_7(F, x) AFTER_FIRST_6(F, x), F(6, x)
#define AFTER_FIRST_8(F, x) AFTER_FIRST_7(F, x), F(7, x)
#define AFTER_FIRST_9(F, x) AFTER_FIRST_8(F, x), F(8, x)
#define AFTER_FIRST_10(F, x) AFTER_FIRST_9(F, x), F(9, x)
#define AFTER_FIRST_11(F, x) AFTER_FIRST_10(F, x), F(10, x)
#define AFTER_FIRST_12(F, x) AFTER_FIRST_11(F, x), F(11, x)
#define AFTER_FIRST_13(F, x) AFTER_FIRST_12(F, x), F(12, x)
#define AFTER_FIRST_14(F, x) AFTER_FIRST_13(F, x), F(13, x)
#define AFTER_FIRST_15(F, x) AFTER_FIRST_14(F, x), F(14, x)
#define AFTER_FIRST_16(F, x) AFTER_FIRST_15(F, x), F(15, x)
#define AFTER_FIRST_17(F, x) AFTER_FIRST_16(F, x), F(16, x)
#define AFTER_FIRST_18(F, x) AFTER_FIRST_17(F, x), F(17, x)
#define DROP_FIRST(first, ...) __VA_ARGS__
#define WITHOUT_FIRST(...) DROP_FIRST(__VA_ARGS__)

#define PARAMETER(i, Wire) Wire::Parameter<i>::Type argument##i
#define ARGUMENT(i, Wire) argument##i
#define VALUE(i, Wire) Wire::Parameter<i>::read(argument##i)
#define ALL(F, count, Wire) F(0, Wire) AFTER_FIRST_##count(F, Wire)

#define UNPACKED(...) __VA_ARGS__
#define ENTER(name, is_fortran)                                                        \
  Entry call {                                                                         \
    {                                                                                  \
      { name##_routine, #name, caller.binding(), caller.binding().scheme, is_fortran } \
    }                                                                                  \
  }
#define DRY_RUN(name, ...) dry_run<name##_function>(name##_routine, caller.binding(), __VA_ARGS__)

// The wrapper only tests and jumps, with the arguments where they lie: most small calls to the
// host's function, and the others to the long way.
#define DEFINE(wrapper, name, Wire, parameters, arguments, ...)                                 \
  [[gnu::noipa]] static Wire::Result wrapper##_long_way(interpose::Caller caller,               \
                                                        UNPACKED parameters) {                  \
    ENTER(name, Wire::is_fortran);                                                              \
    const auto call_next = [=](void* next) {                                                    \
      return call_entry<Wire::Result, Wire::is_fortran>(next, UNPACKED arguments);              \
    };                                                                                          \
    return run_or_hand_back<name##_function, Wire::Result>(call, call_next, __VA_ARGS__);       \
  }                                                                                             \
  FERRYBLAS_WRAPPER __attribute__((flatten)) Wire::Result wrapper(interpose::Caller caller,     \
                                                                  UNPACKED parameters) {        \
    const bool is_short =                                                                       \
        small_calls_go_straight() && goes_direct(caller.binding(), DRY_RUN(name, __VA_ARGS__)); \
    void* entry = caller.binding().direct.load(std::memory_order_acquire);                      \
    if (is_short && entry != nullptr && name##_routine.count_on_own_line()) {                   \
      return reinterpret_cast<Wire::Result(*) parameters>(entry) arguments;                     \
    }                                                                                           \
    return wrapper##_long_way(caller, UNPACKED arguments);                                      \
  }

// One wrapper of each kind. Wire is the name of its type from wire.h.
#define PASS_ALL(wrapper, name, count, Wire)                                               \
  DEFINE(wrapper, name, Wire, (ALL(PARAMETER, count, Wire)), (ALL(ARGUMENT, count, Wire)), \
         ALL(VALUE, count, Wire))
#define PASS_COLUMN_MAJOR(wrapper, name, count, Wire)                       \
  DEFINE(wrapper, name, Wire, (WITHOUT_FIRST(ALL(PARAMETER, count, Wire))), \
         (WITHOUT_FIRST(ALL(ARGUMENT, count, Wire))),                       \
         Layout::columns AFTER_FIRST_##count(VALUE, Wire))
// Every library returns a complex dot alike through a pointer, so any may take a small one
// directly.
#define RETURN_BY_POINTER(wrapper, name, count, Wire)                                              \
  FERRYBLAS_WRAPPER void wrapper(interpose::Caller caller, ALL(PARAMETER, count, Wire),            \
                                 Wire::Result* result) {                                           \
    const auto call_next = [=](void* next) {                                                       \
      call_entry<void, false>(next, ALL(ARGUMENT, count, Wire), result);                           \
      return *result;                                                                              \
    };                                                                                             \
    const Findings found = DRY_RUN(name, ALL(VALUE, count, Wire));                                 \
    void* entry = caller.binding().direct.load(std::memory_order_acquire);                         \
    if (small_calls_go_straight() && found.is_small && !found.needs_repair && entry != nullptr &&  \
        name##_routine.count_on_own_line()) {                                                      \
      return call_entry<void, false>(entry, ALL(ARGUMENT, count, Wire), result);                   \
    }                                                                                              \
    ENTER(name, false);                                                                            \
    *result =                                                                                      \
        run_or_hand_back<name##_function, Wire::Result>(call, call_next, ALL(VALUE, count, Wire)); \
  }

// One plain symbol under the names of all four schemes, with a wrapper for each size of integer.
#define IN_EACH_SCHEME(PASS, symbol, name, count, Convention)                            \
  using symbol##Narrow = Signature<Convention, std::int32_t, decltype(name##_function)>; \
  using symbol##Wide = Signature<Convention, std::int64_t, decltype(name##_function)>;   \
  PASS(symbol##_narrow, name, count, symbol##Narrow)                                     \
  PASS(symbol##_wide, name, count, symbol##Wide)                                         \
  FERRYBLAS_EXPORT_AS(symbol, symbol##_narrow, blas)                                     \
  FERRYBLAS_EXPORT_AS(scipy_##symbol, symbol##_narrow, blas)                             \
  FERRYBLAS_EXPORT_AS(symbol##64_, symbol##_wide, blas)                                  \
  FERRYBLAS_EXPORT_AS(scipy_##symbol##64_, symbol##_wide, blas)

#define CBLAS(name, count, ...)                   \
  static constinit stats::Routine name##_routine; \
  constexpr auto name##_function = __VA_ARGS__;   \
  IN_EACH_SCHEME(PASS_ALL, cblas_##name, name, count, ByValue)
#define VECTOR(name, count, ...)  \
  CBLAS(name, count, __VA_ARGS__) \
  IN_EACH_SCHEME(PASS_ALL, name##_, name, count, ByReference)
#define MATRIX(name, count, ...)  \
  CBLAS(name, count, __VA_ARGS__) \
  IN_EACH_SCHEME(PASS_COLUMN_MAJOR, name##_, name, count, ByReference)
#define DOT(name, count, ...)      \
  VECTOR(name, count, __VA_ARGS__) \
  IN_EACH_SCHEME(RETURN_BY_POINTER, cblas_##name##_sub, name, count, ByValue)

#define TYPED(name, T, KIND, count, function, ...) \
  KIND(name, count, function<T __VA_OPT__(, ) __VA_ARGS__>)
#define SD(KIND, name, ...) \
  TYPED(s##name, float, KIND, __VA_ARGS__) TYPED(d##name, double, KIND, __VA_ARGS__)
#define CZ(KIND, name, ...) \
  TYPED(c##name, Complex64, KIND, __VA_ARGS__) TYPED(z##name, Complex128, KIND, __VA_ARGS__)
#define SDCZ(...) SD(__VA_ARGS__) CZ(__VA_ARGS__)
#define REAL_RESULT(KIND, name, ...) \
  SD(KIND, name, __VA_ARGS__)        \
  TYPED(sc##name, Complex64, KIND, __VA_ARGS__) TYPED(dz##name, Complex128, KIND, __VA_ARGS__)
#define INDEX_RESULT(KIND, name, ...)        \
  TYPED(is##name, float, KIND, __VA_ARGS__)  \
  TYPED(id##name, double, KIND, __VA_ARGS__) \
  TYPED(ic##name, Complex64, KIND, __VA_ARGS__) TYPED(iz##name, Complex128, KIND, __VA_ARGS__)

// A std::complex is returned as C's complex type is.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
#endif

namespace ferryblas::netlib {
#include "netlib/routines.inc"
}  // namespace ferryblas::netlib
