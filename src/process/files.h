// Where caches and profiles live, and how they are read and replaced.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ferryblas {

// Our folders under XDG_CACHE_HOME and XDG_CONFIG_HOME. Empty if the process has no home.
std::filesystem::path cache_folder();
std::filesystem::path config_folder();

inline constexpr std::size_t largest_text_file = 1 << 20;

// The whole file, if it can be read, is not too large, is ours, and not everyone may write it.
std::optional<std::string> read_private_file(const std::filesystem::path& path,
                                             std::size_t most_bytes = largest_text_file);

// What such a file has after `heading`. Empty if it does not start so.
std::string read_after_heading(const std::filesystem::path& path, std::string_view heading);

// The numbers of a file that has `heading` and then one line of them. Empty if it is damaged.
std::vector<double> read_figures(const std::filesystem::path& path, std::string_view heading);
void write_figures(const std::filesystem::path& path, std::string_view heading,
                   std::span<const double> figures);

// Whether the file was written within the last hour.
bool is_recent(const std::filesystem::path& path);

// A descriptor for reading and writing, or -1. The file and its folders are made if need be.
int open_private_file(const std::filesystem::path& path);

// Replaces the file in one step, making private folders on the way. False if that failed, in
// which case the former file is intact.
bool write_private_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace ferryblas
