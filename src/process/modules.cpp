#include "process/modules.h"

#include <dlfcn.h>

#include <algorithm>
#include <optional>

#include "process/image.h"

namespace ferryblas {
namespace {

void* quietly(void* result) {
  if (result == nullptr) dlerror();
  return result;
}

// The program's record is its handle. Opening it for one might run its constructors too early.
void* first_in_global_scope(const char* symbol) { return quietly(dlsym(_r_debug.r_map, symbol)); }

struct Dependent {
  Image image;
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
    earlier.push_back({image, image.path(), {needed.begin(), needed.end()}});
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

void* foreign_definition(const Image& image, const char* symbol) {
  return image.defines("ferryblas_set") ? nullptr : image.find(symbol).data();
}

// Appends `root` and all that it depends on, breadth first, as the loader searches them.
void extend_scope(std::vector<Image>& scope, Image root) {
  const auto add = [&](const Image& image) {
    if (std::ranges::count(scope, image.path(), &Image::path) == 0) scope.push_back(image);
  };
  add(root);
  for (std::size_t searched = 0; searched < scope.size();) {
    for (const Image& dependency : scope[searched++].dependencies()) add(dependency);
  }
}

// The objects that the loader starts before `caller` and keeps for it: those that came with the
// program, and those that came with the caller. Any other may be half way through another thread's
// dlopen or dlclose.
std::vector<Image> lasting_scope_of(const void* caller) {
  // The program and what is preloaded are listed before the loader itself.
  std::vector<Image> scope;
  bool is_past_loader = false;
  Image::for_each([&](const Image& image) {
    if (!is_past_loader) scope.push_back(image);
    is_past_loader = is_past_loader || image.holds(reinterpret_cast<const void*>(_r_debug.r_brk));
  });
  extend_scope(scope, scope.front());
  auto lineage = lineage_of(caller);
  std::ranges::reverse(lineage);
  for (const Dependent& object : lineage) extend_scope(scope, object.image);
  return scope;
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
  std::optional<std::string> path;
  Image::for_each([&](const Image& image) {
    if (image.holds(address)) path = image.path();
  });
  return path ? if_loaded(path->c_str()) : Module{};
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
  bool is_beside = false;
  Image::for_each([&](const Image& image) {
    if (image.holds(address)) is_beside = image.defines(symbol);
  });
  return is_beside;
}

bool is_linked_to_us(const void* caller) {
  const auto image = Image::holding(caller);
  return image && std::ranges::any_of(image->dependencies(), [](const Image& other) {
           return other.defines("ferryblas_set");
         });
}

bool is_linked_to_another(const void* caller, const char* symbol) {
  const auto image = Image::holding(caller);
  return image && std::ranges::any_of(image->dependencies(), [&](const Image& other) {
           return foreign_definition(other, symbol) != nullptr;
         });
}

bool are_we_global() { return first_in_global_scope("ferryblas_set") != nullptr; }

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

void* next_without_loader(const char* symbol, const void* caller, const void* preferred) {
  void* next = nullptr;
  Image::while_all_stay([&] {
    for (const Image& image : lasting_scope_of(caller)) {
      // The program's own definition comes before ours, and so has passed the call on to us.
      void* found = *image.path() != '\0' ? foreign_definition(image, symbol) : nullptr;
      if (found != nullptr && (next == nullptr || found == preferred)) next = found;
    }
  });
  return next;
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
