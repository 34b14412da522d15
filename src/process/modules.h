// Questions to the dynamic loader about the shared objects of this process.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace ferryblas {

// A reference to a shared object, or to none. Nothing here leaves a message for dlerror.
class Module {
 public:
  static Module load(const char* name);
  static Module if_loaded(const char* name);
  static Module holding(const void* address);

  // The definition in this module or in one that it depends on.
  void* find(const char* symbol) const;

  // As the loader spells it. Empty for the program, and for none.
  std::string path() const;

  // Gives up the reference without closing it, so that the object is never unloaded.
  void keep_loaded() && { static_cast<void>(handle_.release()); }

 private:
  struct Close {
    void operator()(void* handle) const;
  };
  std::unique_ptr<void, Close> handle_;
};

// The paths of the loaded shared objects, in the order of loading.
std::vector<std::string> loaded_paths();

// Whether the object that holds `address` defines `symbol` itself.
bool lies_beside(const void* address, const char* symbol);

// Whether `address` is in libferryblas.so or in our libblas.so.3. A process may hold both.
inline bool is_ours(const void* address) { return lies_beside(address, "ferryblas_set"); }

// Whether the module that holds `caller` depends directly on a library of ours.
bool is_linked_to_us(const void* caller);

// Whether it depends directly on another library that defines `symbol`.
bool is_linked_to_another(const void* caller, const char* symbol);

// Whether a library of ours is in the global scope, as it is when preloaded.
bool are_we_global();

// The definition of one of our symbols that the global scope would give without us, or null. It may
// lie in our other library. Opens no object, and so is safe before their constructors have run.
void* next_in_global_scope(const char* symbol);

// The same in the scope that the module holding `caller` has to itself. Never one of ours.
void* next_in_local_scope(const char* symbol, const void* caller);

// The same from the objects' own tables, for when the loader's lock cannot be had. It looks only in
// objects that the loader starts before the caller and keeps for it. Of several, it takes
// `preferred`.
void* next_without_loader(const char* symbol, const void* caller, const void* preferred);

// Someone else's definition of `symbol`: from the global scope, or else from the module that holds
// `caller`. With `hidden_by_us`, one that ours comes before in the global scope counts too.
void* foreign_symbol(const char* symbol, const void* caller, bool hidden_by_us);

}  // namespace ferryblas
