// Libraries differ in the width of their integers, and in how they return values. These functions
// find out by calls that are harmless under each convention.
#pragma once

#include <string_view>

#include "host/symbol_scheme.h"
#include "process/modules.h"

namespace ferryblas::host {

// Whether the BLAS or LAPACK in this module is seen to take the integers that `scheme` has.
bool has_integers_of(SymbolScheme scheme, const Module& module);

// Julia's libblastrampoline, which may have been told to send its calls to us.
inline bool is_trampoline(const Module& module) { return module.find("lbt_forward") != nullptr; }

// Whether its Fortran routine of that name, such as "zdotc", is seen to return as gfortran's does.
bool returns_as_gfortran(SymbolScheme scheme, const Module& module, std::string_view routine);

}  // namespace ferryblas::host
