// The program to which `ferryblas` hands the subcommands that need OpenCL.
#include <CLI/CLI.hpp>
#include <cstdio>
#include <exception>

#include "cli/commands.h"
#include "cli/process.h"

int main(int argc, char** argv) {
  using namespace ferryblas::cli;
  CLI::App app("", "ferryblas");
  app.require_subcommand(1);
  const auto subcommand = [&](const Tool& tool) -> CLI::App& {
    return *app.add_subcommand(tool.name, tool.description);
  };
  try {
    define_info(subcommand(info_tool));
    define_check(subcommand(check_tool));
    define_tune(subcommand(tune_tool));
    app.parse(argc, argv);
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : launcher_failed;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ferryblas: %s\n", error.what());
    return 1;
  }
}
