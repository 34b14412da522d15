// The `ferryblas` command.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <string>
#include <string_view>

#include "cli/commands.h"
#include "cli/environment.h"
#include "cli/preload.h"
#include "cli/process.h"
#include "core/settings.h"
#include "core/text.h"
#include "stats/ledger.h"

namespace ferryblas::cli {
namespace {

namespace fs = std::filesystem;

struct Flag {
  const char* setting;
  const char* values;
  const char* help;
};

constexpr std::array flags{
    Flag{"mode", "auto|device|host", "Where calls run (auto: wherever is faster)"},
    Flag{"device", "INDEX|NAME", "The OpenCL device, as `ferryblas info` lists it (the best GPU)"},
    Flag{"host_blas", "PATH|none", "The BLAS for calls that stay on the host (the program's own)"},
    Flag{"device_memory", "SIZE", "The most device memory to use, such as 2G (a share of it)"},
    Flag{"threads", "NUMBER", "Threads that copy to and from the device (as the host BLAS has)"},
    Flag{"on_error", "host|throw", "What a call does when the device fails (host)"},
    Flag{"head_start", "on|off", "Open the GPU in the background at the first call (off)"},
    Flag{"double", "auto|native|integer",
         "How the device multiplies doubles (auto: the faster way)"},
    Flag{"log", "summary|calls", "Report on stderr where calls went (silent)"},
};

std::string variable_of(const std::string& setting) {
  std::string name = "FERRYBLAS_" + setting;
  for (char& c : name) c = static_cast<char>(std::toupper(c));
  return name;
}

void add_flag(CLI::App& run, const Flag& flag) {
  const std::string setting = flag.setting;
  std::string name = "--" + setting;
  std::ranges::replace(name, '_', '-');
  const auto apply = [=](const std::string& text) {
    Settings parsed;
    if (const auto complaint = parsed.assign(setting, text)) {
      throw CLI::ValidationError(name, *complaint);
    }
    // The command may change its folder before its first call.
    const bool is_path = parsed.host_blas.find('/') != std::string::npos;
    set_variable(variable_of(setting), is_path ? fs::absolute(parsed.host_blas).string() : text);
  };
  run.add_option_function<std::string>(name, apply, flag.help)
      ->type_name(flag.values)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

void define_commands(CLI::App& app) {
  app.set_version_flag("--version", "ferryblas " FERRYBLAS_VERSION);
  app.require_subcommand(0, 1);  // so that a misspelt one is named
  CLI::App& run = *app.add_subcommand("run", "Run an unchanged program with ferryblas as its BLAS");
  for (const Flag& flag : flags) add_flag(run, flag);
  run.footer(
      "The command comes last: ferryblas run [OPTIONS] -- COMMAND [ARGUMENT...]\n"
      "Each option sets the FERRYBLAS_ variable of its name. Defaults are in parentheses.");
  run.allow_extras();  // to be refused with better advice
  for (const Tool& tool : tools) app.add_subcommand(tool.name, tool.description);
}

// Found from this executable, so that an installed tree can be moved.
fs::path library_folder() {
  return fs::canonical("/proc/self/exe").parent_path().parent_path() / "lib";
}

[[noreturn]] void hand_to_tools(char** argv) {
  std::string program = library_folder() / "ferryblas" / "ferryblas-tools";
  argv[0] = program.data();
  become(argv);
}

// The user decides by setting the variable itself, or one of `others` that governs the same thing.
void set_unless_decided(const char* name, const char* value,
                        std::initializer_list<const char*> others = {}) {
  const auto is_set = [](const char* any) { return !trimmed(variable(any)).empty(); };
  if (!is_set(name) && std::ranges::none_of(others, is_set)) set_variable(name, value);
}

// After a call, a host BLAS's threads spin for a tenth of a second or more, on the cores that we
// copy with. Waking them takes about 50 microseconds, which is nothing after a pause of 2
// milliseconds.
void shorten_idle_spinning() {
  // 2^22 cycles.
  set_unless_decided("OPENBLAS_THREAD_TIMEOUT", "22", {"GOTO_THREAD_TIMEOUT"});
  // Milliseconds, for LLVM's and Intel's OpenMP and so for MKL. It would override the other two.
  set_unless_decided("KMP_BLOCKTIME", "2", {"OMP_WAIT_POLICY", "KMP_LIBRARY"});
}

[[noreturn]] void run(char* const* command) {
  const fs::path library = library_folder() / "libferryblas.so";
  require_loadable(library);
  preload(library);
  // A program that knows nothing of us cannot catch our exception.
  set_unless_decided("FERRYBLAS_ON_ERROR", "host");

  Settings inherited;
  inherited.assign("mode", variable("FERRYBLAS_MODE"));
  if (inherited.mode != Mode::host) shorten_idle_spinning();
  inherited.assign("log", variable("FERRYBLAS_LOG"));
  if (inherited.log == Log::summary) watch_for_calls(command);
  if (inherited.log == Log::silent) tell_launcher();  // a silent command may call unseen
  become(command);
}

int launch(int argc, char** argv) {
  for (const Tool& tool : tools) {
    if (argc > 1 && std::string_view(argv[1]) == tool.name) hand_to_tools(argv);
  }
  // CLI11 never sees the command's words, some of which it would take for lists or options.
  char** const end = argv + argc;
  char** const dashes = std::find(argv + 1, end, std::string_view("--"));
  CLI::App app("A drop-in BLAS that runs on a GPU through OpenCL", "ferryblas");
  define_commands(app);
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
    if (app.get_subcommands().empty()) throw CLI::RequiredError::Subcommand(1);
    const std::string usage = "usage: ferryblas run [OPTIONS] -- COMMAND [ARGUMENT...]";
    if (const auto extras = app.remaining(/*recurse=*/true); !extras.empty()) {
      throw CLI::ValidationError("'" + extras.front() + "' is not an option; " + usage);
    }
    if (end - dashes < 2) throw CLI::ValidationError("no command; " + usage);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : launcher_failed;
  }
  run(dashes + 1);
}

}  // namespace
}  // namespace ferryblas::cli

int main(int argc, char** argv) {
  try {
    return ferryblas::cli::launch(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ferryblas: %s\n", error.what());
    return ferryblas::cli::launcher_failed;
  }
}
