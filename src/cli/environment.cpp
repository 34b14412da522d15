#include "cli/environment.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <stdexcept>

#include "process/files.h"

namespace ferryblas::cli {
namespace {

namespace fs = std::filesystem;

// False if it cannot be made, or if another user could put a library into it.
bool claim_folder(const fs::path& folder) {
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status {};
  return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0 &&
         access(folder.c_str(), W_OK) == 0;
}

}  // namespace

std::string variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

void set_variable(const std::string& name, const std::string& value) {
  setenv(name.c_str(), value.c_str(), /*replace=*/1);
}

std::vector<std::string> split(std::string_view list, std::string_view separators) {
  std::vector<std::string> words;
  for (std::size_t start = 0; start < list.size();) {
    const std::size_t end = std::min(list.find_first_of(separators, start), list.size());
    if (end > start) words.emplace_back(list.substr(start, end - start));
    start = end + 1;
  }
  return words;
}

bool fits_in_preload(const fs::path& path) {
  return path.native().find_first_of(" :$") == std::string::npos;
}

fs::path folder_for(std::string_view contents) {
  const std::string name = "run-" + std::to_string(std::hash<std::string_view>{}(contents));
  const fs::path without_home = "/tmp/ferryblas-" + std::to_string(geteuid());
  for (const fs::path& base : {cache_folder(), without_home}) {
    if (base.empty() || !fits_in_preload(base)) continue;
    std::error_code ignored;  // claim_folder has the last word
    fs::create_directories(base.parent_path(), ignored);
    if (claim_folder(base) && claim_folder(base / name)) return base / name;
  }
  throw std::runtime_error("cannot make the private folder " + without_home.string() +
                           "; set XDG_CACHE_HOME to a folder of yours, with no blank or colon");
}

}  // namespace ferryblas::cli
