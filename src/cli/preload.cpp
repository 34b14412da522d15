#include "cli/preload.h"

#include <dlfcn.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "cli/environment.h"

namespace ferryblas::cli {
namespace {

namespace fs = std::filesystem;

// The link is to the folder, because the library looks beside itself for the files that it needs.
fs::path preloadable_name(const fs::path& library) {
  if (fits_in_preload(library)) return library;
  const fs::path link = folder_for(library.native()) / "lib";
  std::error_code error;
  fs::create_directory_symlink(library.parent_path(), link, error);
  if (error && error != std::errc::file_exists) {
    throw fs::filesystem_error("cannot link to the library", link, error);
  }
  return link / library.filename();
}

// It ends the program unless it is the first library.
bool is_address_sanitizer(const fs::path& library) {
  const std::string name = library.filename();
  return name.starts_with("libasan.") || name.starts_with("libclang_rt.asan");
}

}  // namespace

void require_loadable(const fs::path& library) {
  if (dlopen(preloadable_name(library).c_str(), RTLD_LAZY | RTLD_LOCAL) == nullptr)
    throw std::runtime_error(dlerror());
}

void preload(const fs::path& library) {
  const std::string ours = preloadable_name(library);
  std::vector<std::string> libraries = split(variable("LD_PRELOAD"), " :");
  std::erase(libraries, ours);
  const bool yields = !libraries.empty() && is_address_sanitizer(libraries.front());
  libraries.insert(libraries.begin() + (yields ? 1 : 0), ours);

  std::string list;
  for (const std::string& name : libraries) list += (list.empty() ? "" : ":") + name;
  set_variable("LD_PRELOAD", list);
}

}  // namespace ferryblas::cli
