#include "process/command.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace ferryblas {
namespace {

namespace fs = std::filesystem;

fs::path target_of(const fs::path& link) {
  std::error_code unreadable;
  return fs::read_symlink(link, unreadable);
}

std::string time_of_change(const fs::path& file) {
  std::error_code unreadable;
  return std::to_string(fs::last_write_time(file, unreadable).time_since_epoch().count());
}

// The script is the first argument that names a file. Later ones may be results.
std::string command_of(const fs::path& process) {
  const fs::path folder = target_of(process / "cwd");
  std::string command = folder.string() + '\n' + time_of_change(process / "exe") + '\n';
  std::ifstream words(process / "cmdline");
  bool has_script = false;
  std::error_code unreadable;
  for (int position = 0; words; ++position) {
    std::string word;
    std::getline(words, word, '\0');
    command += word + '\n';
    if (has_script || position == 0 || !fs::is_regular_file(folder / word, unreadable)) continue;
    has_script = true;
    command += time_of_change(folder / word) + '\n';
  }
  return command;
}

}  // namespace

std::string command_of_this_process() {
  const fs::path self = "/proc/self";
  const fs::path parent = "/proc/" + std::to_string(getppid());
  const bool is_worker = target_of(parent / "exe") == target_of(self / "exe");
  return command_of(self) + (is_worker ? command_of(parent) : "");
}

}  // namespace ferryblas
