#include "cli/hosts.h"

#include <array>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <vector>

#include "cli/environment.h"
#include "host/library.h"
#include "interpose/binding.h"

namespace ferryblas::cli {
namespace {

// The file and its libraries, in the order in which the loader searches them.
std::vector<std::string> scope_of(const std::string& path) {
  std::vector<std::string> scope{std::filesystem::absolute(path)};
  set_variable("FERRYBLAS_FILE_", scope[0]);  // so that the shell takes it for text
  FILE* listing = popen("ldd \"$FERRYBLAS_FILE_\" 2>/dev/null", "r");
  if (listing == nullptr) throw std::runtime_error("cannot run ldd");
  for (std::array<char, 8192> line{}; std::fgets(line.data(), line.size(), listing) != nullptr;) {
    const std::string_view text = line.data();
    const auto start = text.find('/', text.find(" => ") != text.npos ? text.find(" => ") : 0);
    if (start != text.npos) scope.emplace_back(text.substr(start, text.rfind(" (") - start));
  }
  if (pclose(listing) != 0) {
    throw std::runtime_error(path + " is not a dynamically linked program or library");
  }
  return scope;
}

// Goes through what a module's first call of `symbol` would.
std::string host_behind(const char* symbol, void* next) {
  interpose::Export exported{.by_address{},
                             .by_slot{},
                             .stub{},
                             .wrapper{},
                             .name = symbol,
                             .interface = interpose::Interface::blas};
  interpose::Binding binding{.symbol = &exported,
                             .caller = next,
                             .next = next,
                             .scheme = host::scheme_of(symbol),
                             .has_slot = true,
                             .is_bound = true};
  if (binding.choose_target(/*ours=*/nullptr) != nullptr) {
    return Module::holding(next).path() + ", to which its calls are passed on untouched";
  }
  const host::Library* library = binding.bind();
  return library != nullptr ? library->path + " (" + library->kind + ")" : "none";
}

}  // namespace

std::string host_of_file(const std::string& path) {
  for (const std::string& library : scope_of(path)) {
    const Module module = Module::load(library.c_str());
    for (int scheme = 0; scheme < host::scheme_count; ++scheme) {
      for (const char* routine : {"dgemm_", "cblas_dgemm"}) {
        const host::Symbol symbol(static_cast<host::SymbolScheme>(scheme), routine);
        void* next = module.find(symbol.c_str());
        if (next != nullptr && !is_ours(next)) return host_behind(symbol.c_str(), next);
      }
    }
  }
  return "it has no BLAS of its own";
}

}  // namespace ferryblas::cli
