#include "host/modules.h"

#include <dlfcn.h>
#include <link.h>

namespace ferryblas::host {
namespace {

void* quietly(void* result) {
  if (result == nullptr) dlerror();
  return result;
}

Dl_info object_holding(const void* address) {
  Dl_info object{};
  if (address == nullptr || dladdr(address, &object) == 0) return {"", nullptr, nullptr, nullptr};
  return object;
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
  const Dl_info object = object_holding(address);
  return object.dli_fbase != nullptr ? if_loaded(object.dli_fname) : Module{};
}

void* Module::find(const char* symbol) const {
  return handle_ ? quietly(dlsym(handle_.get(), symbol)) : nullptr;
}

std::vector<std::string> loaded_paths(bool (*wanted)(std::string_view)) {
  struct Search {
    bool (*wanted)(std::string_view);
    std::vector<std::string> paths;
  } search{wanted, {}};
  const auto visit = [](dl_phdr_info* object, std::size_t, void* data) {
    auto& [is_wanted, paths] = *static_cast<Search*>(data);
    const std::string_view path = object->dlpi_name;
    if (!path.empty() && is_wanted(path.substr(path.rfind('/') + 1))) paths.emplace_back(path);
    return 0;
  };
  dl_iterate_phdr(visit, &search);
  return std::move(search.paths);
}

std::string path_holding(const void* address) { return object_holding(address).dli_fname; }

bool lies_beside(const void* address, const char* symbol) {
  const void* other = Module::holding(address).find(symbol);
  return other != nullptr && object_holding(other).dli_fbase == object_holding(address).dli_fbase;
}

void* foreign_symbol(const char* symbol, const void* caller, bool hidden_by_us) {
  for (void* found : {quietly(dlsym(RTLD_DEFAULT, symbol)),
                      hidden_by_us ? quietly(dlsym(RTLD_NEXT, symbol)) : nullptr,
                      Module::holding(caller).find(symbol)}) {
    if (found != nullptr && !is_ours(found)) return found;
  }
  return nullptr;
}

}  // namespace ferryblas::host
