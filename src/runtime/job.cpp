#include "runtime/job.h"

#include "device/driver_use.h"

namespace ferryblas::runtime {
namespace {

constinit std::atomic<std::uint64_t> launches = 0;
constinit std::atomic<const char*> latest_name = nullptr;

}  // namespace

Job::HeldChannel Job::take_channel(Context& context, Index bytes) {
  if (CallingHost::is_this_thread()) {
    throw device::Unavailable("this thread is in the middle of a call on the device", "nested");
  }
  return context.channel_for(bytes);
}

Job::Job(Context& context, Index bytes, HeldChannel held)
    : context_(context), channel_(held.first), lock_(std::move(held.second)), bytes_(bytes) {
  latest_name = device().description().name.c_str();
  constexpr Index shortest = Index{512} * 1024;
  is_in_company_ = context_.jobs_++ > 0 && bytes <= largest_side_call;
  const Index wanted = is_in_company_ ? largest_side_call : round_up(bytes / 32 + 1, shortest);
  chunk_bytes_ = std::min({wanted, tuning().chunk_kib * 1024, scheduler().largest_chunk()});
}

Job::~Job() {
  --context_.jobs_;
  if (counted_from_) launches += scheduler().launches() - *counted_from_;
  channel_.last_used = std::chrono::steady_clock::now();
}

// Cached stores spare the memory, but slow each core.
Stores Job::stores() const {
  constexpr Index copiers_that_outrun_the_memory = 12;
  const bool are_many = channel_.scheduler->copiers() >= copiers_that_outrun_the_memory;
  return tuning().cached_stores != 0 && are_many ? Stores::cached : Stores::streaming;
}

void Job::count_launches() {
  if (!device::InBackground::is_this_thread()) counted_from_ = scheduler().launches();
}

void Job::finish() {
  turn_of({});
  scheduler().finish();
  transfers_.clear();
  kept_.clear();
}

void Job::finish_downloads() {
  scheduler().finish_downloads();
  std::erase_if(transfers_,
                [&](const Transfer& transfer) { return scheduler().reached(transfer.end); });
}

Pool::Loan Job::borrow(Index bytes) {
  try {
    return pool().lend(bytes);
  } catch (const OutOfDeviceMemory&) {
    finish();
    pool().release_spares();
    return pool().lend(bytes);
  }
}

Mark Job::transfers_of(const Footprint& memory) const {
  Mark end;
  for (const Transfer& transfer : transfers_) {
    if (transfer.memory.overlaps(memory)) end |= transfer.end;
  }
  return end;
}

// When a transfer may start.
Mark Job::turn_of(const Footprint& memory) {
  if (auto kernel = std::exchange(newest_, {})) {
    kernels_ = scheduler().launch(first_compute_lane, std::move(kernel->launch), kernel->after);
  }
  return kernels_ | transfers_of(memory);
}

void Job::note_transfer(const Footprint& memory, const Mark& end) {
  transfers_.push_back({memory, end});
}

void Job::record(device::Launch launch, const Mark& after) {
  if (auto kernel = std::exchange(newest_, Kernel{std::move(launch), after})) {
    scheduler().launch_unmarked(first_compute_lane, std::move(kernel->launch), kernel->after);
  }
}

void Job::abandon() noexcept {
  newest_.reset();
  scheduler().abandon();
  finish();
}

const char* device_name() { return latest_name; }

std::uint64_t kernel_launches() { return launches; }

}  // namespace ferryblas::runtime
