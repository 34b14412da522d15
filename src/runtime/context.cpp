#include "runtime/context.h"

#include <system_error>

#include "core/settings.h"
#include "device/driver_use.h"
#include "device/opening.h"
#include "process/cores.h"
#include "process/node.h"
#include "process/thread.h"
#include "tuning/profile.h"

namespace ferryblas::runtime {
namespace {

using namespace std::chrono_literals;

constexpr Index kib = 1024;
constexpr Index mib = 1024 * kib;
constexpr Index tiny_call = 384 * kib;
constexpr auto idle_time = 5s;

// Memory bandwidth runs out before this many threads do.
constexpr Index most_copy_threads = 24;

// FERRYBLAS_THREADS may ask for this many, or for one on each core.
constexpr Index most_threads_by_setting = 64;

// Some drivers take pinned memory from the device's.
std::unique_ptr<Scheduler> scheduler_that_fits(const device::Device& device,
                                               Scheduler::Options options) {
  for (;; options.ring_bytes /= 2) {
    try {
      return std::make_unique<Scheduler>(device, options);
    } catch (const Error& error) {
      if (!device::is_out_of_memory(error) || options.ring_bytes <= mib) throw;
    }
  }
}

}  // namespace

Index copy_thread_count() {
  static constinit std::atomic<Index> cores{0};
  if (cores == 0) cores = available_cores();
  if (settings().threads > 0)
    return std::min(settings().threads, std::max<Index>(cores, most_threads_by_setting));
  return ThreadLimit::applied_to(std::min<Index>(cores, most_copy_threads));
}

Context& Context::of_chosen_device(bool needs_double) {
  struct Registry {
    std::mutex mutex;
    std::map<std::pair<std::string, bool>, Context*> by_request;
    std::map<const device::Device*, Context*> by_device;
  };
  static Registry& registry = *new Registry;
  const std::lock_guard lock(registry.mutex);
  Context*& requested = registry.by_request[{settings().device, needs_double}];
  if (requested == nullptr) {
    const auto [device, equals] = device::open(needs_double);
    Context*& context = registry.by_device[&device];
    if (context == nullptr)
      context = new Context(device, ceil_div(node_share().ranks_sharing_gpus, equals));
    requested = context;
  }
  return *requested;
}

Context::Context(device::Device& device, Index ranks_sharing)
    : device_(device),
      ranks_sharing_(ranks_sharing),
      tuning_(tuning::load_tuning(device.description())) {}

void Context::retune(const Tuning& tuning, std::vector<Span>* timeline) {
  const std::lock_guard lock(main_.mutex);
  if (tuning.ring_kib != tuning_.ring_kib || timeline != timeline_) main_.scheduler.reset();
  tuning_ = tuning;
  timeline_ = timeline;
}

std::pair<Channel&, std::unique_lock<std::mutex>> Context::lock_for(Index bytes, Index sides) {
  Channel& usual = bytes <= tiny_call && sides > 0 ? sides_[0] : main_;
  if (std::unique_lock lock(usual.mutex, std::try_to_lock); lock) return {usual, std::move(lock)};
  if (sides <= 1 || bytes > largest_side_call) return {usual, std::unique_lock(usual.mutex)};
  for (Channel& side : std::span(sides_).subspan(1, sides - 1)) {
    if (std::unique_lock lock(side.mutex, std::try_to_lock); lock) return {side, std::move(lock)};
  }
  Channel& next = &usual == &main_ ? sides_[1 + waits_++ % (sides - 1)] : usual;
  return {next, std::unique_lock(next.mutex)};
}

std::pair<Channel&, std::unique_lock<std::mutex>> Context::channel_for(Index bytes) {
  // The side channels get up to an eighth of the memory.
  const Index allowance = memory_allowance();
  const Index side_allowance = std::clamp(allowance / 256, 8 * mib, 4 * largest_side_call);
  const Index sides = std::min(allowance / 8 / side_allowance, std::ssize(sides_));
  auto [channel, lock] = lock_for(bytes, sides);
  const bool is_main = &channel == &main_;

  if (!channel.scheduler) {
    channel.scheduler = scheduler_that_fits(
        device_, is_main ? Scheduler::Options{tuning_.ring_kib * kib, true, timeline_, &jobs_}
                         : Scheduler::Options{&channel == sides_.data() ? mib : 4 * mib, false,
                                              nullptr, &jobs_});
  }
  if (!channel.pool) channel.pool = std::make_unique<Pool>(device_);
  channel.pool->set_allowance(is_main ? allowance - sides * side_allowance : side_allowance);
  if (is_main) channel.scheduler->copy_with(copy_thread_count());

  if (is_main && !has_idle_thread_) {
    try {
      start_thread("ferryblas idle", [this] { release_when_idle(); }).detach();
      has_idle_thread_ = true;
    } catch (const std::system_error&) {
      // The buffers stay until a later call can start the thread.
    }
  }
  return {channel, std::move(lock)};
}

// An integrated device's memory counts among our host buffers. A data-centre GPU that shares the
// host's memory needs large tiles, but leaves more of it to the program than a card does.
Index Context::memory_allowance() const {
  const device::Description& device = device_.description();
  if (settings().device_memory > 0)
    return std::clamp(settings().device_memory, mib, std::max(mib, device.memory));
  const Index share = std::max(mib, device.memory / 2 / ranks_sharing_);
  if (device.is_integrated()) return std::min(share, 120 * mib);
  return device.shares_host_memory ? share / 2 : share;
}

void Context::release_when_idle() try {
  for (auto due = std::chrono::steady_clock::now() + idle_time;;) {
    std::this_thread::sleep_until(due);
    const device::DriverUse use;
    const std::lock_guard lock(main_.mutex);
    due = main_.last_used + idle_time;
    if (std::chrono::steady_clock::now() < due) continue;
    main_.pool->release();
    for (Channel& side : std::span(sides_).subspan(1)) {
      if (const std::unique_lock idle(side.mutex, std::try_to_lock); idle && side.pool)
        side.pool->release();
    }
    has_idle_thread_ = false;
    return;
  }
} catch (const device::Unavailable&) {
  // The end of the process gives the buffers back.
}

}  // namespace ferryblas::runtime
