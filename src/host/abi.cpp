#include "host/abi.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "core/scalar.h"
#include "host/fortran.h"

namespace ferryblas::host {
namespace {

// This is 2 to a library that reads 32 bits of it, and negative to one that reads all 64.
constexpr auto two_or_negative = static_cast<Index>(0xffff'ffff'0000'0002);
constexpr Index one = 1;

// A library that is linked statically into a module holds only the routines that the module calls.
std::optional<bool> reads_wide_integers(SymbolScheme scheme, const Module& module) {
  const auto find = [&](const char* symbol) { return module.find(Symbol(scheme, symbol).c_str()); };
  std::array x{1.0, 2.0};
  if (void* idamax = find("idamax_")) {
    if (is_ours(idamax)) return has_wide_integers(scheme);  // a LAPACK that is built on us
    return call_fortran<std::int32_t>(idamax, two_or_negative, x.data(), one) == 0;
  }
  if (void* dscal = find("dscal_")) {
    call_fortran(dscal, two_or_negative, 3.0, x.data(), one);
    return x[0] == 1;
  }
  if (void* ddot = find("ddot_")) {
    return call_fortran<double>(ddot, two_or_negative, x.data(), one, x.data(), one) == 0;
  }
  if (void* idamax = find("cblas_idamax")) {
    using Search = std::int32_t (*)(Index, const double*, Index);
    return reinterpret_cast<Search>(idamax)(two_or_negative, x.data(), one) == 0;
  }
  if (void* ilaver = find("ilaver_")) {
    std::array<Index, 3> version{-1, -1, -1};
    call_fortran(ilaver, &version[0], &version[1], &version[2]);
    return version[0] >= 0;
  }
  return std::nullopt;
}

// MKL's default interface, like f2c, stores the value through a hidden first argument. Every length
// here is -1, so that is all that either kind of routine can do.
bool returns_complex_by_value(void* dot) {
  std::array<Index, 2> first{-1, -1};
  const Index rest = -1;
  call_fortran(dot, first.data(), rest, rest, rest, rest, rest);
  return first[0] == -1;
}

// f2c returns a float as a double, whose lower half is then zero.
bool returns_float_as_such(SymbolScheme scheme, const Module& module) {
  const auto find = [&](const char* symbol) { return module.find(Symbol(scheme, symbol).c_str()); };
  if (void* sdot = find("sdot_")) return call_fortran<float>(sdot, one, 2.0F, one, 3.0F, one) == 6;
  void* sasum = find("sasum_");
  return sasum != nullptr && call_fortran<float>(sasum, one, 6.0F, one) == 6;
}

}  // namespace

bool has_integers_of(SymbolScheme scheme, const Module& module) {
  return reads_wide_integers(scheme, module) == has_wide_integers(scheme);
}

bool returns_as_gfortran(SymbolScheme scheme, const Module& module, std::string_view routine) {
  if (routine.ends_with("dotu") || routine.ends_with("dotc")) {
    void* dot = module.find(Symbol(scheme, std::string(routine).c_str(), "_").c_str());
    return dot != nullptr && returns_complex_by_value(dot);
  }
  constexpr std::array<std::string_view, 7> floats{"sdot",  "sdsdot", "sasum", "scasum",
                                                   "snrm2", "scnrm2", "scabs1"};
  return std::ranges::count(floats, routine) == 0 || returns_float_as_such(scheme, module);
}

}  // namespace ferryblas::host
