#include "interpose/services.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "core/registry.h"
#include "core/settings.h"
#include "interpose/binding.h"
#include "process/modules.h"

namespace ferryblas::interpose {
namespace {

constinit Registry<Service> known;

// The loader keeps a path as it found it, with the "../.." of a module's RUNPATH.
std::string tidy(const std::filesystem::path& path) {
  return path.is_absolute() ? path.lexically_normal() : path;
}

}  // namespace

std::string Service::line() const {
  return "ferryblas host of " + tidy(module) + ": " + tidy(host) + " (" + remark + ")\n";
}

void note_service(const Binding& binding, std::string host, std::string remark) {
  // Such a caller is usually libffi or the like, whose name would tell the user nothing.
  if (!binding.has_slot && binding.next == nullptr) return;
  const std::string module = Module::holding(binding.caller).path();
  Service service{module.empty() ? program_invocation_name : module, std::move(host),
                  std::move(remark)};
  known.find_or_add([&](const Service& other) { return other == service; },
                    [&] {
                      if (settings().log == Log::calls) {
                        dprintf(STDERR_FILENO, "%s", service.line().c_str());
                      }
                      return service;
                    });
}

std::vector<Service> services() {
  std::vector<Service> all;
  known.for_each([&](const Service& service) { all.push_back(service); });
  return all;
}

}  // namespace ferryblas::interpose
