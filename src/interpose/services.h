// The record of which host has served which module, for the log.
#pragma once

#include <string>
#include <vector>

namespace ferryblas::interpose {

struct Binding;

struct Service {
  std::string module;  // both are paths
  std::string host;
  std::string remark;  // the kind of library, or why its calls are passed on untouched

  // As the log shows it.
  std::string line() const;

  friend bool operator==(const Service&, const Service&) = default;
};

// With FERRYBLAS_LOG=calls, a new one is printed at once.
void note_service(const Binding& binding, std::string host, std::string remark);

// Oldest first.
std::vector<Service> services();

}  // namespace ferryblas::interpose
