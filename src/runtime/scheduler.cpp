#include "runtime/scheduler.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "process/thread.h"

namespace ferryblas::runtime {
namespace {

using namespace std::chrono_literals;

// Recording pauses here, so that host memory does not grow with the problem.
constexpr Index most_steps_ahead = 1024;

// The most launches that are enqueued without a flush, or without a look at the other lanes.
constexpr Index launches_in_a_row = 16;

// A thread that watches for work reacts sooner than one that sleeps, but on a CPU device it takes
// a core from the kernels.
std::chrono::microseconds patience(const device::Device& device, std::chrono::microseconds usual) {
  return device.description().is_gpu ? usual : 0us;
}

bool is_transfer(Lane lane) { return lane == upload_lane || lane == download_lane; }

}  // namespace

Scheduler::Scheduler(const device::Device& device, const Options& options)
    : options_(options),
      patience_(patience(device, 2ms)),
      pinned_(device, 2 * options.ring_bytes),
      rings_{{{pinned_.bytes().first(options.ring_bytes)},
              {pinned_.bytes().last(options.ring_bytes)}}},
      threads_(1, patience(device, 300us)) {
  for (int lane = 0; lane < (options.overlaps ? int{lane_count} : 1); ++lane) {
    queues_.emplace_back(device, options.timeline != nullptr);
  }
}

Mark Scheduler::upload(Chunk chunk, const Mark& after) {
  Step& step = record(upload_lane, after);
  step.region = chunk.region;
  step.job.copy = timed(std::move(chunk.copy), "gather");
  return proceed(upload_lane);
}

Mark Scheduler::launch(Lane lane, device::Launch launch, const Mark& after) {
  record(lane, after).launch = std::move(launch);
  return proceed(lane);
}

void Scheduler::launch_unmarked(Lane lane, device::Launch launch, const Mark& after) {
  Step& step = record(lane, after);
  step.launch = std::move(launch);
  step.is_awaited =
      options_.timeline != nullptr || lanes_[lane].recorded() % launches_in_a_row == 0;
  proceed(lane);
}

Mark Scheduler::download(Chunk chunk, const Mark& after, std::function<void()> delivered) {
  Step& step = record(download_lane, after);
  step.region = chunk.region;
  step.job.copy = timed(std::move(chunk.copy), "merge");
  step.delivered = std::move(delivered);
  return proceed(download_lane);
}

void Scheduler::share_out(std::span<std::byte> memory, Copy work) {
  CopyJob job{std::move(work), memory};
  threads_.post(up, job);
  while (!job.is_done()) threads_.help();
}

void Scheduler::finish() {
  work_until([&] { return backlog_ == 0; });
  for (Ring& ring : rings_) ring.head = ring.tail = 0;  // small calls reuse the same few pages
}

void Scheduler::finish_downloads() {
  work_until([&] { return lanes_[download_lane].list.empty(); });
}

void Scheduler::abandon() noexcept {
  for (Steps& steps : lanes_) {
    for (const Step& step : steps.list) {
      while (!step.job.is_done()) threads_.help();
    }
  }
  retire(download_lane);
  for (const auto& queue : queues_) queue.settle();
  for (Steps& steps : lanes_) {
    steps.retired = steps.complete = steps.enqueued = steps.staged = steps.recorded();
    steps.list.clear();
  }
  backlog_ = 0;
  owes_a_flush_ = false;
  finish();
}

Scheduler::Step& Scheduler::record(Lane lane, const Mark& after) {
  Step& step = lanes_[lane].list.emplace_back();
  step.order = recorded_++;
  step.after = after;
  ++backlog_;
  return step;
}

Mark Scheduler::proceed(Lane lane) {
  advance();
  work_until([&] { return backlog_ <= most_steps_ahead; });
  Mark end;
  end.steps[lane] = lanes_[lane].recorded();
  return end;
}

bool Scheduler::reached(const Mark& mark) const {
  for (int lane = 0; lane < lane_count; ++lane) {
    if (lanes_[lane].complete < mark.steps[lane]) return false;
  }
  return true;
}

// Gives the next transfers their pinned memory, and starts filling it for uploads.
bool Scheduler::stage(Direction direction) {
  Steps& steps = lanes_[direction == up ? upload_lane : download_lane];
  Ring& ring = rings_[direction];
  const Index capacity = std::ssize(ring.memory);
  const Index before = steps.staged;
  while (steps.staged < std::min(steps.recorded(), steps.retired + CopyThreads::most_jobs)) {
    Step& step = steps[steps.staged];
    const Index size = step.region.bytes();
    step.is_in_place = is_in_commons(step.region.buffer);
    if (step.is_in_place) {
      step.job.pinned =
          pinned_.bytes().subspan(step.region.first.begin - commons().first.begin, size);
    } else {
      const Index start =
          ring.head % capacity + size > capacity ? round_up(ring.head, capacity) : ring.head;
      const Index end = round_up(start + size, 4096);
      if (end - ring.tail > capacity) break;
      step.ring_end = ring.head = end;
      step.job.pinned = ring.memory.subspan(start % capacity, size);
    }
    if (direction == up) threads_.post(up, step.job);
    ++steps.staged;
  }
  return steps.staged != before;
}

// Waiting is done here rather than by OpenCL's wait lists, over which NVIDIA's driver runs the
// kernels of different queues one after another.
bool Scheduler::may_enqueue(Lane lane, const Step& step) const {
  for (int other = 0; other < lane_count; ++other) {
    const Steps& steps = lanes_[other];
    const Index past = &queue(other) == &queue(lane) ? steps.enqueued : steps.complete;
    if (past < step.after.steps[other]) return false;
  }
  return step.job.is_done();
}

bool Scheduler::enqueue(Lane lane) {
  Steps& steps = lanes_[lane];
  const Index before = steps.enqueued;
  const Index last =
      is_transfer(lane) ? steps.staged : std::min(steps.recorded(), before + launches_in_a_row);
  bool is_awaited = false;
  for (; steps.enqueued < last && may_enqueue(lane, steps[steps.enqueued]); ++steps.enqueued) {
    Step& step = steps[steps.enqueued];
    if (step.is_in_place) continue;
    step.enqueued_at = Clock::now();
    is_awaited |= step.is_awaited;
    if (lane == upload_lane) {
      step.event = queue(lane).write(step.region, step.job.pinned.data());
    } else if (lane == download_lane) {
      step.event = queue(lane).read(step.region, step.job.pinned.data());
    } else {
      step.event = queue(lane).launch(step.launch, step.is_awaited);
      ++launches_;
    }
  }
  if (is_awaited && options_.overlaps) queue(lane).flush();
  owes_a_flush_ |= is_awaited && !options_.overlaps;
  return steps.enqueued != before;
}

// Polling an event takes a lock of the driver's that enqueueing needs too. So the more jobs are
// under way, the less often each polls.
bool Scheduler::is_time_to_poll() {
  const int others = options_.jobs != nullptr ? *options_.jobs - 1 : 0;
  if (others <= 0) return true;
  const auto now = Clock::now();
  if (now < next_poll_) return false;
  next_poll_ = now + others * 20us;
  return true;
}

Index Scheduler::Steps::next_event() {
  Index step = complete;
  while (step < enqueued && !(*this)[step].event && !(*this)[step].is_in_place) ++step;
  return step;
}

// A driver may run a command though one before it failed, so a step counts as complete only after
// those that it waited for do.
bool Scheduler::complete(Lane lane, bool polls) {
  Steps& steps = lanes_[lane];
  const Index before = steps.complete;
  for (Index next = 0; (next = steps.next_event()) < steps.enqueued; steps.complete = next + 1) {
    Step& step = steps[next];
    if (!reached(step.after)) break;
    if (!step.is_in_place) {
      if (!polls || !step.event.is_complete()) break;
      queue(lane).synchronize(step.event);
      if (options_.timeline != nullptr) trace(lane, step);
    }
    if (lane == download_lane) threads_.post(down, step.job);
  }
  return steps.complete != before;
}

bool Scheduler::retire(Lane lane) {
  Steps& steps = lanes_[lane];
  const Index before = steps.retired;
  while (steps.retired < steps.complete && steps.list.front().job.is_done()) {
    const Step& step = steps.list.front();
    if (is_transfer(lane)) rings_[lane == upload_lane ? up : down].tail = step.ring_end;
    if (step.delivered) step.delivered();
    steps.list.pop_front();
    ++steps.retired;
    --backlog_;
  }
  return steps.retired != before;
}

// Uploads are copied first, since all other work waits for them, unless downloads pile up.
Direction Scheduler::most_urgent() {
  Steps& steps = lanes_[download_lane];
  if (steps.complete == steps.retired) return up;
  const Index waiting = steps[steps.complete - 1].ring_end - rings_[down].tail;
  return waiting >= options_.ring_bytes / 2 ? down : up;
}

// One round of all that can be done without waiting, in the order in which data flows.
bool Scheduler::advance() {
  bool moved = stage(up);
  moved |= stage(down);
  const bool polls = !owes_a_flush_ && is_time_to_poll();
  for (int turn = 0; turn < lane_count; ++turn) {
    const auto lane = static_cast<Lane>(turn);
    moved |= enqueue(lane);
    moved |= complete(lane, polls);
    moved |= retire(lane);
  }
  threads_.favour(most_urgent());
  return moved;
}

template <class Condition>
void Scheduler::work_until(Condition is_over) {
  if (is_over()) return;
  auto busy = Clock::now();
  while (!is_over()) {
    if (advance() || threads_.stand_in()) {
      busy = Clock::now();
    } else if (std::exchange(owes_a_flush_, false)) {
      queues_.front().flush();
    } else if (Clock::now() - busy < patience_) {
      relax();
    } else {
      wait_for_oldest();
    }
  }
}

void Scheduler::wait_for_oldest() {
  const Step* oldest = nullptr;
  for (Steps& steps : lanes_) {
    const Index next = steps.next_event();
    if (next == steps.enqueued || steps[next].is_in_place) continue;
    const Step& step = steps[next];
    if (oldest == nullptr || step.order < oldest->order) oldest = &step;
  }
  if (oldest != nullptr) {
    oldest->event.wait();
    next_poll_ = {};
  } else {
    std::this_thread::yield();  // to the copy that everything waits for
  }
}

Copy Scheduler::timed(Copy copy, const char* name) {
  if (options_.timeline == nullptr) return copy;
  return [this, name, copy = std::move(copy)](std::byte* pinned, Range bytes) {
    thread_local const std::string track = "thread " + std::to_string(syscall(SYS_gettid));
    const auto start = Clock::now();
    copy(pinned, bytes);
    const auto end = Clock::now();
    const std::lock_guard lock(timeline_mutex_);
    options_.timeline->push_back({track, name, start, end});
  };
}

void Scheduler::trace(Lane lane, const Step& step) {
  const auto [start, end] = step.event.interval();
  const std::string name = lane == upload_lane     ? "upload"
                           : lane == download_lane ? "download"
                                                   : step.launch.kernel().name;
  const std::lock_guard lock(timeline_mutex_);
  options_.timeline->push_back(
      {"queue " + std::to_string(lane), name, step.enqueued_at + start, step.enqueued_at + end});
}

}  // namespace ferryblas::runtime
