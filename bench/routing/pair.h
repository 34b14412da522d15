// ferryblas and the OpenBLAS that it forwards to, side by side in one process.
#pragma once

#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "cblas.h"
#include "ferryblas.h"

extern "C" const char* openblas_get_config();
extern "C" int openblas_get_num_threads();

namespace routing {

[[noreturn]] inline void fail(const std::string& message) {
  std::fprintf(stderr, "%s\n", message.c_str());
  std::exit(EXIT_FAILURE);
}

inline std::filesystem::path own_path() { return std::filesystem::canonical("/proc/self/exe"); }

inline std::string ferryblas_path() {
  return own_path().parent_path().parent_path() / "lib" / "libferryblas.so";
}

// A library to look functions up in. The program is linked to OpenBLAS, so that is the default.
struct Blas {
  void* handle = RTLD_DEFAULT;

  template <class Function>
  Function* find(const char* name) const {
    void* function = dlsym(handle, name);
    if (function == nullptr) fail(dlerror());
    return reinterpret_cast<Function*>(function);
  }
};
#define FUNCTION(blas, name) (blas).find<decltype(name)>(#name)

inline Blas load_ferryblas() {
  void* handle = dlopen(ferryblas_path().c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) fail(dlerror());
  return {handle};
}

inline void print_host() {
  std::printf("host: %s, %d threads\n", openblas_get_config(), openblas_get_num_threads());
}

// Seconds for each of `count` calls in a row.
template <class Call>
double seconds_each(long count, const Call& call) {
  const auto start = std::chrono::steady_clock::now();
  for (long i = 0; i < count; ++i) call();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  return elapsed.count() / static_cast<double>(count);
}

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[(values.size() - 1) / 2];
}

}  // namespace routing
