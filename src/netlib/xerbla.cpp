#include "netlib/xerbla.h"

#include <unistd.h>

#include <cstdarg>
#include <cstdint>

#include "core/text.h"
#include "host/library.h"

// Netlib's CBLAS handlers read these. We report true positions, so both are cleared beforehand.
#pragma GCC visibility push(default)
extern "C" {
int RowMajorStrg = 0;
int CBLAS_CallFromC = 0;
}
#pragma GCC visibility pop

namespace ferryblas::netlib {
namespace {

// The position is 64 bits wide, and so suits a handler with either size of integer.
using FortranHandler = void (*)(const char*, const std::int64_t*, std::size_t);
using CblasHandler = void (*)(int, const char*, const char*, ...);

void print_complaint(std::string_view routine, int position, const char* detail = "") {
  dprintf(STDERR_FILENO, "ferryblas: argument %d of %.*s is not valid\n%s", position,
          static_cast<int>(routine.size()), routine.data(), detail);
}

void* fortran_handler(host::SymbolScheme scheme, const void* caller) {
  return foreign_symbol(host::Symbol(scheme, "xerbla_").c_str(), caller, false);
}

// A handler may leave by longjmp, as R's does, so nothing here needs a destructor.
void tell_fortran_handler(void* handler, std::string_view routine, std::int64_t position) {
  if (handler == nullptr) return print_complaint(routine, static_cast<int>(position));
  constexpr std::size_t usual_length = 6;
  std::array<char, 33> name{};
  routine = routine.substr(0, name.size() - 1);
  std::fill_n(name.begin(), usual_length, ' ');
  std::ranges::transform(routine, name.begin(), upper_case);
  reinterpret_cast<FortranHandler>(handler)(name.data(), &position,
                                            std::max(routine.size(), usual_length));
}

bool is_programs_own(const void* handler) {
  return handler != nullptr && !lies_beside(handler, "cblas_dgemm") &&
         !lies_beside(handler, "dgemm_");
}

// MKL's takes other arguments. OpenBLAS's would end the program, and OpenBLAS itself never calls
// it.
void* cblas_handler(const void* caller) {
  void* handler = foreign_symbol("cblas_xerbla", caller, true);
  const Module module = Module::holding(handler);
  const bool is_unfit = module.find("MKL_Get_Max_Threads") || module.find("openblas_get_config");
  return is_programs_own(handler) || !is_unfit ? handler : nullptr;
}

// OpenBLAS sends CBLAS errors to xerbla_.
bool takes_cblas_errors(const void* handler) {
  return is_programs_own(handler) || Module::holding(handler).find("openblas_get_config");
}

}  // namespace

void report_bad_argument(const route::Call& call, int position) {
  RowMajorStrg = CBLAS_CallFromC = 0;
  void* fortran = fortran_handler(call.scheme, call.binding.caller);
  if (call.is_fortran) return tell_fortran_handler(fortran, call.name, position - 1);

  const host::Symbol name(call.scheme, "cblas_", call.name);
  void* cblas =
      call.scheme == host::SymbolScheme::plain ? cblas_handler(call.binding.caller) : nullptr;
  if (cblas != nullptr && (is_programs_own(cblas) || !takes_cblas_errors(fortran))) {
    reinterpret_cast<CblasHandler>(cblas)(position, name.c_str(), "");
  } else if (fortran != nullptr) {
    tell_fortran_handler(fortran, call.name, position);
  } else {
    print_complaint(name.c_str(), position);
  }
}

// The helpers below serve their _64_ names too: the lower half of an integer lies at its address.
extern "C" [[gnu::visibility("default")]] void xerbla_(const char* routine, const int* position,
                                                       std::size_t length) {
  // Callers in C often leave the length out, so it is only an upper bound.
  const auto* end = std::find(routine, routine + std::min<std::size_t>(length, 32), '\0');
  print_complaint(trimmed({routine, end}), *position);
}
extern "C" [[gnu::visibility("default"), gnu::alias("xerbla_")]] void xerbla_64_(const char*,
                                                                                 const int*,
                                                                                 std::size_t);

FERRYBLAS_WRAPPER void xerbla_array__wrapper(interpose::Caller caller, const char* routine,
                                             const int* length, const int* position) {
  tell_fortran_handler(fortran_handler(caller.binding().scheme, caller.binding().caller),
                       trimmed({routine, routine + std::max(*length, 0)}), *position);
}
FERRYBLAS_EXPORT(xerbla_array_, helper)
FERRYBLAS_EXPORT_AS(xerbla_array_64_, xerbla_array__wrapper, helper)

FERRYBLAS_WRAPPER void cblas_xerbla_wrapper(interpose::Caller /*caller*/, int position,
                                            const char* routine, const char* format, ...) {
  std::array<char, 256> detail{};
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(detail.data(), detail.size(), format, arguments);
  va_end(arguments);
  print_complaint(routine, position, detail.data());
}
FERRYBLAS_EXPORT(cblas_xerbla, helper)

FERRYBLAS_WRAPPER std::int64_t lsame__wrapper(interpose::Caller /*caller*/, const char* a,
                                              const char* b) {
  return upper_case(*a) == upper_case(*b) ? 1 : 0;
}
FERRYBLAS_EXPORT(lsame_, helper)
FERRYBLAS_EXPORT_AS(lsame_64_, lsame__wrapper, helper)

}  // namespace ferryblas::netlib
