#include "harness/libraries.h"

#include <dlfcn.h>
#include <ferryblas.h>

#include <cstdlib>
#include <filesystem>
#include <stdexcept>

namespace conformance {

Library::Library(const char* variable, const std::string& usual_path) {
  const char* const path = std::getenv(variable);
  path_ = path != nullptr && *path != 0 ? path : usual_path;
  handle_ = dlopen(path_.c_str(), RTLD_NOW);
  if (handle_ == nullptr) {
    throw std::runtime_error(std::string(dlerror()) + " (" + variable + " names another path)");
  }
}

void* Library::symbol(const std::string& name) const {
  void* const address = dlsym(handle_, name.c_str());
  if (address == nullptr) throw std::runtime_error(dlerror());
  return address;
}

const Library& subject() {
  // A host such as MKL makes itself global, and would take the calls of a reference loaded later.
  [[maybe_unused]] static const void* const bound_early = dlopen(REFERENCE_BLAS, RTLD_NOW);
  static const Library library(
      "CONFORMANCE_SUBJECT",
      std::filesystem::canonical("/proc/self/exe").parent_path() / "../lib/libferryblas.so");
  return library;
}

const Library& reference() {
  static const Library library("CONFORMANCE_REFERENCE", REFERENCE_BLAS);
  return library;
}

const Library& openblas() {
  static const Library library("CONFORMANCE_OPENBLAS", "libopenblas.so.0");
  return library;
}

std::string setting(const char* name) {
  char value[4096] = {};
  SUBJECT(ferryblas_get)(name, value, sizeof value);
  return value;
}

std::string route_description() {
  const char* const device = SUBJECT(ferryblas_device_name)();
  return "mode " + setting("mode") + ", device " + (device != nullptr ? device : "not opened") +
         ", " + std::to_string(SUBJECT(ferryblas_kernel_launches)()) + " kernel launches";
}

}  // namespace conformance
