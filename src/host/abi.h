// Libraries differ in how their routines take integers and return values. Harmless calls tell.
#pragma once

#include <string_view>

#include "host/family.h"
#include "host/modules.h"

namespace ferryblas::host {

// Whether the BLAS or LAPACK in this module is seen to take the integers that `family` has.
bool has_integers_of(Family family, const Module& module);

// Julia's libblastrampoline, which may have been told to send its calls to us.
inline bool is_trampoline(const Module& module) { return module.find("lbt_forward") != nullptr; }

// Whether its Fortran routine of that name, such as "zdotc", is seen to return as gfortran's does.
bool returns_as_gfortran(Family family, const Module& module, std::string_view routine);

}  // namespace ferryblas::host
