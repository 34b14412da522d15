#include "process/files.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <memory>
#include <sstream>

namespace ferryblas {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

// The XDG specification says to ignore a relative path.
fs::path xdg_folder(const char* variable, const char* under_home) {
  const char* base = secure_getenv(variable);
  if (base != nullptr && base[0] == '/') return fs::path(base) / "ferryblas";
  const char* home = secure_getenv("HOME");
  if (home != nullptr && home[0] == '/') return fs::path(home) / under_home / "ferryblas";
  return {};
}

bool make_private_folder(const fs::path& folder) {
  const auto make = [&] { return mkdir(folder.c_str(), S_IRWXU) == 0 || errno == EEXIST; };
  return make() || (errno == ENOENT && make_private_folder(folder.parent_path()) && make());
}

}  // namespace

fs::path cache_folder() { return xdg_folder("XDG_CACHE_HOME", ".cache"); }
fs::path config_folder() { return xdg_folder("XDG_CONFIG_HOME", ".config"); }

std::optional<std::string> read_private_file(const fs::path& path, std::size_t most_bytes) {
  if (!path.is_absolute()) return std::nullopt;
  // Opening a pipe in its place must not wait for a writer.
  const File file(fdopen(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), "rb"), std::fclose);
  struct stat status {};
  if (!file || fstat(fileno(file.get()), &status) != 0) return std::nullopt;
  const bool ours = status.st_uid == geteuid() && (status.st_mode & S_IWOTH) == 0;
  if (!ours || !S_ISREG(status.st_mode)) return std::nullopt;
  if (static_cast<std::size_t>(status.st_size) > most_bytes) return std::nullopt;
  std::string contents(status.st_size, '\0');
  contents.resize(std::fread(contents.data(), 1, contents.size(), file.get()));
  return contents;
}

std::string read_after_heading(const fs::path& path, std::string_view heading) {
  const std::string text = read_private_file(path).value_or("");
  return text.starts_with(heading) ? text.substr(heading.size()) : "";
}

std::vector<double> read_figures(const fs::path& path, std::string_view heading) {
  std::istringstream line(read_after_heading(path, heading));
  line.imbue(std::locale::classic());
  if (!line.view().ends_with('\n')) return {};
  return {std::istream_iterator<double>(line), {}};
}

void write_figures(const fs::path& path, std::string_view heading,
                   std::span<const double> figures) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(std::numeric_limits<double>::max_digits10);
  std::ranges::copy(figures, std::ostream_iterator<double>(text << heading, " "));
  write_private_file(path, text.str() + '\n');
}

bool is_recent(const fs::path& path) {
  std::error_code gone;
  const fs::file_time_type written = fs::last_write_time(path, gone);
  return !gone && abs(fs::file_time_type::clock::now() - written) <= std::chrono::hours(1);
}

int open_private_file(const fs::path& path) {
  if (!path.is_absolute() || !make_private_folder(path.parent_path())) return -1;
  return open(path.c_str(), O_RDWR | O_CREAT | O_NONBLOCK | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

bool write_private_file(const fs::path& path, std::string_view contents) {
  rlimit size{};  // a write beyond this would end the process with SIGXFSZ
  if (getrlimit(RLIMIT_FSIZE, &size) == 0 && contents.size() > size.rlim_cur) return false;
  if (!path.is_absolute() || !make_private_folder(path.parent_path())) return false;
  std::string draft = path.string() + ".XXXXXX";
  const int file = mkostemp(draft.data(), O_CLOEXEC);
  if (file < 0) return false;
  const bool whole = write(file, contents.data(), contents.size()) == std::ssize(contents);
  if (close(file) == 0 && whole && rename(draft.c_str(), path.c_str()) == 0) return true;
  unlink(draft.c_str());
  return false;
}

}  // namespace ferryblas
