// PoCL, and LLVM in any driver, install signal handlers for the whole process.
#pragma once

#include <array>
#include <csignal>
#include <set>
#include <string>

namespace ferryblas::device {

using Handlers = std::array<struct sigaction, 32>;  // by the number of a standard signal

// At its end, it takes out the handlers that a driver has installed meanwhile, and keeps those that
// the program's threads have. It needs a ForkDeferred around it.
class HandlersKept {
 public:
  HandlersKept();
  ~HandlersKept();
  HandlersKept(const HandlersKept&) = delete;
  HandlersKept& operator=(const HandlersKept&) = delete;

 private:
  std::set<std::string> libraries_;
  Handlers handlers_;
};

}  // namespace ferryblas::device
