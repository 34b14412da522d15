// The subcommands that open a device. They live in lib/ferryblas/ferryblas-tools.
#pragma once

#include <array>

namespace CLI {
class App;
}

namespace ferryblas::cli {

struct Tool {
  const char* name;
  const char* description;
};

inline constexpr Tool info_tool{"info", "Show the devices, the host BLAS, and where calls will go"};
inline constexpr Tool tune_tool{"tune",
                                "Search for the parameters that suit the device, and save them"};
inline constexpr Tool check_tool{"check", "Test every kernel on the device, and print a report"};

// Those that the launcher lists in its help and hands over.
inline constexpr std::array tools{info_tool, check_tool, tune_tool};

// Each gives its subcommand options and a callback, which throws if it fails.
void define_info(CLI::App& command);
void define_check(CLI::App& command);
void define_tune(CLI::App& command);

// The list with which info and check begin. False if no device can serve.
bool print_devices();

}  // namespace ferryblas::cli
