#include "stream/station.h"

#include <cstdio>
#include <system_error>

#include "core/node.h"
#include "core/settings.h"
#include "core/thread.h"
#include "device/visit.h"
#include "stream/check.h"
#include "stream/profile.h"

namespace ferryblas::stream {
namespace {

using namespace std::chrono_literals;

constexpr Index kib = 1024;
constexpr Index mib = 1024 * kib;
constexpr Index small_call = 384 * kib;
constexpr Index small_allowance = 8 * mib;
constexpr auto idle_time = 5s;

// Memory bandwidth runs out before this many threads do.
constexpr Index most_copy_threads = 24;

bool tensor_kernel_works(Station& station, Type type) {
  try {
    return multiplies_exactly(station,
                              Multiplier(station.device(), type, station.tuning().kernel(type)));
  } catch (const Error& error) {
    if (error.status() != CL_BUILD_PROGRAM_FAILURE) throw;
    std::fprintf(stderr, "ferryblas: %s\n", error.what());
    return false;
  }
}

// Some drivers take pinned memory from the device's.
std::unique_ptr<Ferry> ferry_that_fits(const device::Device& device, Ferry::Options options) {
  for (;; options.ring_bytes /= 2) {
    try {
      return std::make_unique<Ferry>(device, options);
    } catch (const Error& error) {
      if (error.status() != CL_MEM_OBJECT_ALLOCATION_FAILURE || options.ring_bytes <= mib) throw;
    }
  }
}

}  // namespace

Station& Station::serving(Type type) {
  struct Registry {
    std::mutex mutex;
    std::map<std::pair<std::string, bool>, Station*> by_request;
    std::map<std::size_t, Station*> by_device;
  };
  static Registry& registry = *new Registry;
  const std::lock_guard lock(registry.mutex);
  Station*& requested = registry.by_request[{settings().device, is_double(type)}];
  if (requested == nullptr) {
    const device::Choice choice = device::choose(is_double(type));
    Station*& station = registry.by_device[choice.index];
    if (station == nullptr) {
      station =
          new Station(device::catalog()[choice.index], ceil_div(node_share().ranks, choice.equals));
    }
    requested = station;
  }
  return *requested;
}

Station::Station(const device::Description& description, Index ranks_sharing)
    : device_(description), ranks_sharing_(ranks_sharing), tuning_(load_tuning(description)) {}

const Multiplier& Station::multiplier(Type type) {
  LazyMultiplier& multiplier = multipliers_[static_cast<int>(type)];
  const std::lock_guard lock(multiplier.mutex);
  if (multiplier.value) return *multiplier.value;
  KernelShape shape = tuning_.kernel(type);
  if (shape.tensor != 0 && !tensor_kernel_works(*this, type)) {
    std::fprintf(
        stderr,
        "ferryblas: the tensor-core kernel failed its check on %s; using the portable one\n",
        device_.description().name.c_str());
    shape.tensor = 0;
  }
  return multiplier.value.emplace(device_, type, shape);
}

void Station::retune(const Tuning& tuning, std::vector<Span>* timeline) {
  const std::lock_guard lock(large_.mutex);
  if (tuning.kernels != tuning_.kernels) {
    for (LazyMultiplier& multiplier : multipliers_) multiplier.value.reset();
  }
  if (tuning.ring_kib != tuning_.ring_kib || timeline != timeline_) large_.ferry.reset();
  tuning_ = tuning;
  timeline_ = timeline;
}

std::pair<Berth&, std::unique_lock<std::mutex>> Station::berth_for(Index bytes) {
  const Index allowance = memory_allowance();
  const Index set_aside = allowance >= 8 * small_allowance ? small_allowance : 0;
  const bool is_small = bytes <= small_call && set_aside > 0;
  Berth& berth = is_small ? small_ : large_;
  std::unique_lock lock(berth.mutex);

  if (!berth.ferry) {
    const Index threads = settings().threads > 0 ? settings().threads
                                                 : std::min(available_cores(), most_copy_threads);
    berth.ferry = ferry_that_fits(
        device_, is_small ? Ferry::Options{.ring_bytes = mib, .threads = 1, .overlaps = false}
                          : Ferry::Options{tuning_.ring_kib * kib, threads, true, timeline_});
  }
  if (!berth.workspace) berth.workspace = std::make_unique<Workspace>(device_);
  berth.workspace->set_allowance(is_small ? set_aside : allowance - set_aside);

  if (!is_small && !janitor_is_waiting_) {
    try {
      start_thread("ferryblas idle", [this] { release_when_idle(); }).detach();
      janitor_is_waiting_ = true;
    } catch (const std::system_error&) {
      // The buffers stay until a later call can start the thread.
    }
  }
  return {berth, std::move(lock)};
}

// Where the device's memory is the host's, it counts among our host buffers.
Index Station::memory_allowance() const {
  const device::Description& device = device_.description();
  if (settings().device_memory > 0)
    return std::clamp(settings().device_memory, mib, std::max(mib, device.memory));
  const Index share = std::max(mib, device.memory / 2 / ranks_sharing_);
  return device.shares_host_memory ? std::min(share, 120 * mib) : share;
}

void Station::release_when_idle() try {
  for (auto due = std::chrono::steady_clock::now() + idle_time;;) {
    std::this_thread::sleep_until(due);
    const device::Visit visit;
    const std::lock_guard lock(large_.mutex);
    due = large_.last_used + idle_time;
    if (std::chrono::steady_clock::now() < due) continue;
    large_.workspace->release();
    janitor_is_waiting_ = false;
    return;
  }
} catch (const device::Unavailable&) {
  // The end of the process gives the buffers back.
}

}  // namespace ferryblas::stream
