// Tests that need a process to themselves. A framework's own signal handlers, exit handlers and
// rules about threads would be in their way.
#pragma once

#include <sys/types.h>

#include <experimental/source_location>
#include <functional>
#include <string>
#include <string_view>

// Defines the scenario that `test_guest name` runs. It starts in device mode, with nothing opened.
#define SCENARIO(name)                                                \
  void name();                                                        \
  [[maybe_unused]] const bool name##_added = guest::add(#name, name); \
  void name()

// Ends the process at once if the condition does not hold. Safe from any thread, at any time.
#define EXPECT(...) ((__VA_ARGS__) ? void() : guest::fail(#__VA_ARGS__))

namespace guest {

using Where = std::experimental::source_location;
using Body = std::function<void()>;

bool add(const char* name, void (*scenario)());

[[noreturn]] void fail(std::string_view what, Where where = Where::current());

// Is printed with a failure.
void set_context(std::string text);

// Forks a child that runs `body` and then calls exit(0).
pid_t start_child(const Body& body);

// Fails unless the child exits with status 0, and in time.
void join(pid_t child);
inline void in_child(const Body& body) { join(start_child(body)); }

// Polls, and fails if the condition takes minutes to come true.
void wait_until(const std::function<bool()>& condition, Where where = Where::current());

// What is written to the descriptor while `body` runs, by children too.
std::string output_of(int descriptor, const Body& body);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != text.npos;
}

// An empty folder, removed with this object.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace guest
