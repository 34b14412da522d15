// What the launcher leaves for a command to find: variables, and files that they name.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace ferryblas::cli {

// Empty if it is not set.
std::string variable(const std::string& name);
void set_variable(const std::string& name, const std::string& value);

// The words of a list such as LD_PRELOAD.
std::vector<std::string> split(std::string_view list, std::string_view separators);

// The dynamic linker cuts LD_PRELOAD at blanks and colons and expands `$`, and has no quoting.
bool fits_in_preload(const std::filesystem::path& path);

// A folder that only this user can write and that fits in LD_PRELOAD. The same `contents` give the
// same folder, so the ranks of a job may fill it at once and nothing piles up.
std::filesystem::path folder_for(std::string_view contents);

}  // namespace ferryblas::cli
