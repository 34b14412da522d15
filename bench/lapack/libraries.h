// The libraries that are timed, each loaded on its own.
#pragma once

#include <dlfcn.h>

#include <functional>
#include <string>

#include "problem.h"

namespace ferryblas::bench {

class Library {
 public:
  // Throws if it cannot be loaded.
  explicit Library(const std::string& file);

  bool has(const std::string& name) const { return dlsym(handle_, name.c_str()) != nullptr; }

  // Nothing checks the arguments' types, so they must be exactly the function's.
  template <class Result = void, class... Arguments>
  Result call(const std::string& name, Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(find(name))(arguments...);
  }

  void* find(const std::string& name) const;

 private:
  void* handle_;
};

struct Timing {
  double seconds = 0;   // from host arrays to a host result
  double resident = 0;  // without the transfers, where they can be told apart
};

// A routine that is ready to run on a problem, with its workspace. Throws if `info` is not zero.
// Empty if the library lacks the routine.
using Call = std::function<Timing()>;

Call lapack_call(const Library& lapack, Problem& problem);
Call cusolver_call(Problem& problem);

// Such as "dsyevd" or "zheevd".
std::string name_of(const Case& c);

// Loads cuSOLVER and opens its GPU, or throws.
std::string cusolver_version();

}  // namespace ferryblas::bench
