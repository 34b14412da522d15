// Starting a command so that it cannot tell that we did.
#pragma once

namespace ferryblas::cli {

// Exit statuses of our own, as those of env and nice.
inline constexpr int launcher_failed = 125;
inline constexpr int command_cannot_run = 126;
inline constexpr int command_not_found = 127;

// Replaces this process with `command`, a list of words that ends in a null pointer.
[[noreturn]] void become(char* const* command);

// Runs `command` as a child, and then gives one summary for it and all its processes, or says that
// none called the library. Passes signals on meanwhile, and ends as the command did.
[[noreturn]] void watch_for_calls(char* const* command);

}  // namespace ferryblas::cli
