// What the Python package needs beyond ferryblas.h. It comes in one wheel with this library, so
// these may change with it.
#include <dlfcn.h>

#include <initializer_list>
#include <string>
#include <vector>

#include "core/settings.h"
#include "device/catalog.h"
#include "device/driver_use.h"
#include "device/opening.h"
#include "interpose/services.h"
#include "interpose/slots.h"
#include "numpy/install.h"
#include "process/image.h"
#include "process/untouched.h"
#include "route/cold_start.h"
#include "runtime/context.h"
#include "stats/counters.h"

namespace ferryblas::api {
namespace {

using Fields = std::initializer_list<std::string>;
using Receiver = void (*)(const char* const* fields, int count);

void send(Receiver receiver, Fields fields) {
  std::vector<const char*> texts;
  for (const std::string& field : fields) texts.push_back(field.c_str());
  receiver(texts.data(), static_cast<int>(texts.size()));
}

void send_routines(Receiver receiver) {
  for (const auto* routine = stats::Routine::first(); routine != nullptr;
       routine = routine->next()) {
    for (const stats::Route taken : {stats::Route::host, stats::Route::device}) {
      const stats::Counts counts = stats::counts_of(routine, taken);
      if (counts.calls == 0) continue;
      send(receiver, {routine->name(), taken == stats::Route::host ? "host" : "device",
                      std::to_string(counts.calls), std::to_string(counts.nanoseconds),
                      std::to_string(counts.operations)});
    }
  }
}

void send_devices(Receiver receiver) {
  route::claim_device_or_throw();
  const device::DriverUse use;
  const auto devices = device::catalog();
  if (devices.empty()) return;
  const auto* chosen = &device::chosen(/*needs_double=*/false);
  for (const device::Description& device : devices) {
    send(receiver,
         {device.name, device.platform, std::to_string(device.memory), device.is_gpu ? "1" : "",
          device.has_double ? "1" : "", &device == chosen ? "1" : ""});
  }
}

// The widest real type of the device that calls will go to. No row if they stay on the host.
void send_usable_type(Receiver receiver) {
  const bool needs_gpu = settings().mode != Mode::device;
  if (needs_gpu && !device::may_have_gpu()) return;
  route::claim_device_or_throw();
  const device::DriverUse use;
  const device::Description* usable = needs_gpu ? device::open_gpu(/*needs_double=*/false)
                                                : &device::chosen(/*needs_double=*/false);
  if (usable != nullptr) send(receiver, {usable->has_double ? "d" : "s"});
}

void enable() {
  interpose::pass_all_calls_on(false);
  interpose::take_over_foreign_slots_too();
  const std::string ours = Image::holding(reinterpret_cast<void*>(enable))->path();
  const std::string watcher = ours.substr(0, ours.rfind('/') + 1) + "ferryblas/libwatcher.so";
  if (dlopen(watcher.c_str(), RTLD_NOW | RTLD_GLOBAL) == nullptr) throw Error(dlerror());
  numpy::switch_loops(true);
}

void disable() {
  interpose::pass_all_calls_on(true);
  numpy::switch_loops(false);
}

// NAME=VALUE
void set(std::string_view assignment) {
  const auto sign = assignment.find('=');
  const auto complaint = change_setting(assignment.substr(0, sign), assignment.substr(sign + 1));
  if (complaint) throw Error(*complaint);
}

void obey(std::string_view request, Receiver receiver) {
  if (request == "enable") return enable();
  if (request == "disable") return disable();
  if (request == "prepare s") return route::prepare_device(Type::s);
  if (request == "prepare d") return route::prepare_device(Type::d);
  if (request.starts_with("set ")) return set(request.substr(4));
  if (request == "version") return send(receiver, {FERRYBLAS_VERSION});
  if (request == "threads") return send(receiver, {std::to_string(runtime::copy_thread_count())});
  if (request == "routines") return send_routines(receiver);
  if (request == "usable") return send_usable_type(receiver);
  if (request == "devices") return send_devices(receiver);
  if (request != "hosts") throw Error("there is no request " + std::string(request));
  for (const interpose::Service& service : interpose::services()) {
    send(receiver, {service.module, service.host, service.remark});
  }
}

}  // namespace

#pragma GCC visibility push(default)

// The answer goes to `receiver`, a row at a time. On failure the last row says why, and the result
// is -1.
extern "C" int ferryblas_python_request(const char* request, Receiver receiver) {
  const FloatingPointGuard floating_point_guard;
  try {
    obey(request, receiver);
    return 0;
  } catch (const std::exception& failure) {
    send(receiver, {failure.what()});
    return -1;
  }
}

// For watcher.c.
extern "C" void ferryblas_python_note_load(const void* starting) {
  interpose::take_over_new_slots(starting);
  numpy::note_load(starting);
}

#pragma GCC visibility pop

}  // namespace ferryblas::api
