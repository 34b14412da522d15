#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "support/problem.h"
#include "support/scenario.h"
#include "support/shim.h"

namespace guest {
namespace {

namespace fs = std::filesystem;

enum Start { builds, loads };

// A new process gets its answer, silently and in this way.
void expect_that_a_process(Start start, const Problem& problem = dot(1000),
                           const shim::Hook& also = nullptr) {
  const std::string messages = output_of(STDERR_FILENO, [&] {
    in_child([&] {
      bool has_built = false;
      const shim::Intercept hook([&](std::string_view call) {
        has_built |= call == "clCreateProgramWithSource";
        return also ? also(call) : 0;
      });
      EXPECT(is_solved_by_kernels(problem));
      EXPECT(has_built == (start == builds));
    });
  });
  EXPECT(messages.empty());
}

std::string contents_of(const fs::path& file) {
  return (std::ostringstream() << std::ifstream(file).rdbuf()).str();
}

// Our cache, apart from the driver's.
class Cache {
 public:
  Cache() {
    setenv("POCL_CACHE_DIR", (scratch_.path() + "/pocl").c_str(), 0);
    setenv("XDG_CACHE_HOME", (scratch_.path() + "/not/made yet").c_str(), 1);
  }

  fs::path folder() const { return scratch_.path() + "/not/made yet/ferryblas/programs"; }
  std::vector<fs::path> entries() const { return {fs::directory_iterator(folder()), {}}; }

 private:
  Scratch scratch_;
};

SCENARIO(cache_serves_the_next_process_and_is_private) {
  const Cache cache;
  umask(0);
  expect_that_a_process(builds);
  expect_that_a_process(loads);
  EXPECT(cache.entries().size() == 1);
  for (const fs::path& path : {cache.entries()[0], cache.folder(), cache.folder().parent_path()}) {
    EXPECT((fs::status(path).permissions() & ~fs::perms::owner_all) == fs::perms::none);
  }
}

SCENARIO(cache_rebuilds_a_bad_entry) {
  const Cache cache;
  expect_that_a_process(builds, axpy(1000));
  const std::string foreign = contents_of(cache.entries()[0]);
  fs::remove_all(cache.folder());
  expect_that_a_process(builds);
  const fs::path entry = cache.entries()[0];
  const std::string good = contents_of(entry);
  const auto changed_at = [&](std::size_t position) {
    std::string text = good;
    text[position] ^= 1;
    return text;
  };
  const auto write = [&](const std::string& text) -> Body {
    return [=] { std::ofstream(entry) << text; };
  };
  std::vector<std::pair<const char*, Body>> damages = {
      {"empty", write("")},
      {"truncated", write(good.substr(0, good.size() / 2))},
      {"one bit off", write(changed_at(good.size() - 9))},
      {"of another program", write(foreign)},
      {"of another format", write(changed_at(good.find('1')))},
      {"writable by all", [&] { chmod(entry.c_str(), 0666); }},
      {"a pipe", [&] { EXPECT(fs::remove(entry) && mkfifo(entry.c_str(), 0600) == 0); }}};
  if (geteuid() == 0) {
    damages.emplace_back("of another user", [&] { EXPECT(chown(entry.c_str(), 1, 1) == 0); });
  }
  for (const auto& [name, damage] : damages) {
    set_context(std::string("an entry that is ") + name);
    damage();
    expect_that_a_process(builds);
    expect_that_a_process(loads);
  }
  set_context("an entry that the driver no longer takes");
  expect_that_a_process(builds, dot(1000), [](std::string_view call) {
    return call == "clCreateProgramWithBinary" ? -42 : 0;
  });
}

SCENARIO(cache_that_cannot_be_written_only_costs_time) {
  const Cache cache;
  set_context("no room for the entry");
  expect_that_a_process(builds, dot(1000), [queries = 0](std::string_view call) mutable {
    // From the query for the binary until its kernel is made.
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    if (call == "clGetProgramInfo" && ++queries == 2) limit.rlim_cur = 100;
    if (call == "clCreateKernel") limit.rlim_cur = limit.rlim_max;
    return setrlimit(RLIMIT_FSIZE, &limit);
  });
  EXPECT(!fs::exists(cache.folder()) || cache.entries().empty());

  // Not even root can make a folder in these.
  for (const char* folder : {"/proc/self", "/dev/null"}) {
    set_context(folder);
    setenv("XDG_CACHE_HOME", folder, 1);
    expect_that_a_process(builds);
  }

  set_context("no home");
  const Scratch working;
  fs::current_path(working.path());
  for (const char* variable : {"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"}) unsetenv(variable);
  expect_that_a_process(builds);
  EXPECT(fs::is_empty(working.path()));
}

SCENARIO(cache_survives_16_processes_that_start_together) {
  const Cache cache;
  expect_that_a_process(builds);  // fills the driver's cache, which is not under test
  fs::remove_all(cache.folder().parent_path());
  std::vector<pid_t> children(16);
  for (pid_t& child : children)
    child = start_child([] { EXPECT(is_solved_by_kernels(dot(1000))); });
  for (const pid_t child : children) join(child);
  EXPECT(cache.entries().size() == 1);
  expect_that_a_process(loads);
}

}  // namespace
}  // namespace guest
