// Questions to the dynamic loader about the shared objects of this process.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace ferryblas::host {

// A reference to a shared object, or to none. Nothing here leaves a message for dlerror.
class Module {
 public:
  static Module load(const char* name);
  static Module if_loaded(const char* name);
  static Module holding(const void* address);

  // The definition in this module or in one that it depends on.
  void* find(const char* symbol) const;

 private:
  struct Close {
    void operator()(void* handle) const;
  };
  std::unique_ptr<void, Close> handle_;
};

// The paths of the loaded objects whose file names pass the test, in the order of loading.
std::vector<std::string> loaded_paths(bool (*wanted)(std::string_view file_name));

// The path of the object that holds `address`.
std::string path_holding(const void* address);

// Whether the object that holds `address` defines `symbol` itself.
bool lies_beside(const void* address, const char* symbol);

// Whether `address` is in this library, or in its twin if both are loaded.
inline bool is_ours(const void* address) { return lies_beside(address, "ferryblas_set"); }

// Someone else's definition of `symbol`: from the global scope, or else from the module that holds
// `caller`. With `hidden_by_us`, one that ours comes before in the global scope counts too.
void* foreign_symbol(const char* symbol, const void* caller, bool hidden_by_us);

}  // namespace ferryblas::host
