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

// Those that the launcher lists in its help and hands over.
inline constexpr std::array tools{info_tool, tune_tool};

// Each gives its subcommand options and a callback, which throws if it fails.
void define_info(CLI::App& command, bool nvidia_is_unregistered);
void define_tune(CLI::App& command);

}  // namespace ferryblas::cli
