#include "cli/nvidia.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>

#include "cli/environment.h"
#include "process/files.h"

namespace ferryblas::cli {
namespace {

namespace fs = std::filesystem;
using Registry = std::map<std::string, std::string>;  // the name and text of each .icd file

std::string contents_of(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

bool names_driver(const std::string& text) {
  return text.find("libnvidia-opencl.so") != std::string::npos;
}

// Looks where the dynamic linker would, because loading the driver would slow every launch.
bool driver_is_installed() {
  std::error_code unreadable;
  for (const fs::path folder : split(variable("LD_LIBRARY_PATH"), ":;")) {
    if (fs::exists(folder / nvidia_driver, unreadable)) return true;
  }
  return names_driver(contents_of("/etc/ld.so.cache"));
}

fs::path registry_path() {
  for (const char* name : {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"}) {
    if (const std::string path = variable(name); !path.empty()) return path;
  }
  return "/etc/OpenCL/vendors";
}

Registry read_registry(const fs::path& folder) {
  Registry registry;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(folder, missing)) {
    const fs::path& file = entry.path();
    if (file.extension() == ".icd") registry[file.filename()] = contents_of(file);
  }
  return registry;
}

fs::path write_registry(const Registry& registry) {
  std::string all;
  for (const auto& [name, text] : registry) all.append(name).append(text);
  fs::path folder = folder_for(all);
  for (const auto& [name, text] : registry) {
    if (contents_of(folder / name) != text && !write_private_file(folder / name, text)) {
      throw std::runtime_error("cannot write " + (folder / name).string());
    }
  }
  return folder;
}

}  // namespace

bool expose_nvidia_driver() {
  const fs::path path = registry_path();
  std::error_code unreadable;
  const bool user_chose_one_driver =
      !variable("OCL_ICD_VENDORS").empty() && !fs::is_directory(path, unreadable);
  if (user_chose_one_driver || !driver_is_installed()) return false;

  Registry registry = read_registry(path);
  if (std::ranges::any_of(registry, [](const auto& file) { return names_driver(file.second); })) {
    return false;
  }

  // Debian's ocl-icd reads one folder and no list, so the folder repeats what is registered.
  // Older Khronos loaders need the final slash.
  registry["ferryblas-nvidia.icd"] = std::string(nvidia_driver) + '\n';
  set_variable("OCL_ICD_VENDORS", write_registry(registry) / "");

  // The loader of the CUDA toolkit takes a list, which adds to what is registered.
  const std::string listed = variable("OCL_ICD_FILENAMES");
  if (!names_driver(listed)) {
    set_variable("OCL_ICD_FILENAMES", listed + (listed.empty() ? "" : ":") + nvidia_driver);
  }
  return true;
}

}  // namespace ferryblas::cli
