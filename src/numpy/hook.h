// The inner loops of NumPy's that we stand in for.
#pragma once

#include <atomic>
#include <span>

#include "interpose/binding.h"
#include "numpy/signature.h"
#include "stats/routine.h"

namespace ferryblas::numpy {

class Loop;

// NumPy's PyUFuncGenericFunction.
using LoopFunction = void (*)(char** arguments, const Index* dimensions, const Index* steps,
                              void* data);

struct Gufunc {
  const char* name = nullptr;
  std::string_view signature;
};

// One gufunc's loop for one type.
struct Hook {
  Gufunc gufunc;
  Gufunc formerly;  // if it had another name before NumPy 2.1
  Signature signature;
  Type type;
  bool (*take)(const Loop&);  // false if it has done nothing, and leaves the call to NumPy
  const char* called;         // the routine of the BLAS or of LAPACK that NumPy's loop calls
  const char* name;           // under which our calls count
  stats::Routine& routine;

  LoopFunction original = nullptr;
  std::atomic<interpose::Binding*> binding{nullptr};  // of that loop's calls
  bool is_installed = false;
};

std::span<Hook> hooks();

// What NumPy calls in place of the original.
LoopFunction entry_of(const Hook& hook);

}  // namespace ferryblas::numpy
