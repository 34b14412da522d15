#include "process/modules.h"

#include <dlfcn.h>

#include <algorithm>

#include "process/image.h"

namespace ferryblas {
namespace {

void* quietly(void* result) {
  if (result == nullptr) dlerror();
  return result;
}

// The program's record is its handle. Opening it for one might run its constructors too early.
void* first_in_global_scope(const char* symbol) { return quietly(dlsym(_r_debug.r_map, symbol)); }

bool are_we_global() { return first_in_global_scope("ferryblas_set") != nullptr; }

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

struct Dependent {
  std::string path;
  std::vector<std::string> needed;
};

// The object that holds `address`, then the one that had it loaded, and so on up to the one that
// was opened by name.
std::vector<Dependent> lineage_of(const void* address) {
  std::vector<Dependent> earlier;
  bool is_found = false;
  Image::for_each([&](const Image& image) {
    if (is_found) return;
    const std::vector<const char*> needed = image.needed();
    earlier.push_back({image.path(), {needed.begin(), needed.end()}});
    is_found = image.holds(address);
  });
  std::vector<Dependent> lineage;
  for (auto child = earlier.end() - (is_found ? 1 : 0); is_found;) {
    lineage.push_back(*child);
    const auto names_child = [&](std::string_view name) {
      return file_name(name) == file_name(child->path);
    };
    // A dependency of that name would have been met by an earlier namesake.
    if (std::ranges::any_of(earlier.begin(), child, names_child, &Dependent::path)) break;
    const auto parent = std::find_if(earlier.begin(), child, [&](const Dependent& object) {
      return std::ranges::any_of(object.needed, names_child);
    });
    is_found = parent != child;
    child = parent;
  }
  return lineage;
}

}  // namespace

void Module::Close::operator()(void* handle) const { dlclose(handle); }

Module Module::load(const char* name) {
  Module module;
  module.handle_.reset(quietly(dlopen(name, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE)));
  return module;
}

Module Module::if_loaded(const char* name) {
  Module module;
  module.handle_.reset(quietly(dlopen(name, RTLD_LAZY | RTLD_NOLOAD)));
  return module;
}

Module Module::holding(const void* address) {
  const auto image = Image::holding(address);
  return image ? if_loaded(image->path()) : Module{};
}

void* Module::find(const char* symbol) const {
  return handle_ ? quietly(dlsym(handle_.get(), symbol)) : nullptr;
}

std::string Module::path() const {
  const link_map* record = nullptr;
  return handle_ && dlinfo(handle_.get(), RTLD_DI_LINKMAP, &record) == 0 ? record->l_name : "";
}

std::vector<std::string> loaded_paths() {
  std::vector<std::string> paths;
  Image::for_each([&](const Image& image) {
    if (*image.path() != '\0') paths.emplace_back(image.path());
  });
  return paths;
}

bool lies_beside(const void* address, const char* symbol) {
  const auto image = Image::holding(address);
  return image && image->holds(Module::if_loaded(image->path()).find(symbol));
}

void* next_in_global_scope(const char* symbol) {
  return are_we_global() ? quietly(dlsym(RTLD_NEXT, symbol)) : first_in_global_scope(symbol);
}

// The loader searches the object that was opened, and all that came with it, so a library that
// names no BLAS gets its parent's.
void* next_in_local_scope(const char* symbol, const void* caller) {
  // A definition that comes before ours has passed the call on to us.
  const void* before_us = are_we_global() ? first_in_global_scope(symbol) : nullptr;
  auto lineage = lineage_of(caller);
  std::ranges::reverse(lineage);
  for (const auto& object : lineage) {
    std::vector<std::string> scopes{object.path};
    scopes.insert(scopes.end(), object.needed.begin(), object.needed.end());
    for (const std::string& scope : scopes) {
      void* found = Module::if_loaded(scope.c_str()).find(symbol);
      if (found != nullptr && found != before_us && !is_ours(found)) return found;
    }
  }
  return nullptr;
}

void* foreign_symbol(const char* symbol, const void* caller, bool hidden_by_us) {
  for (void* found : {quietly(dlsym(RTLD_DEFAULT, symbol)),
                      hidden_by_us ? quietly(dlsym(RTLD_NEXT, symbol)) : nullptr,
                      Module::holding(caller).find(symbol)}) {
    if (found != nullptr && !is_ours(found)) return found;
  }
  return nullptr;
}

}  // namespace ferryblas
