// The engine under every device call: uploads, kernels and downloads, all under way at once.
#pragma once

#include <deque>

#include "device/queue.h"
#include "runtime/copy_threads.h"

namespace ferryblas::runtime {

// The steps of a lane run in order. Lanes run side by side, and data flows from first to last.
inline constexpr int compute_lanes = 4;
enum Lane : unsigned char {
  upload_lane,
  pack_lane,
  first_compute_lane,
  download_lane = first_compute_lane + compute_lanes,
  lane_count,
};

constexpr Lane compute_lane(Index turn) {
  return static_cast<Lane>(first_compute_lane + turn % compute_lanes);
}

// A moment to wait for: so many steps of each lane are complete. Mark{} is always past, and
// `a | b` is when both are.
struct Mark {
  std::array<Index, lane_count> steps = {};

  Mark& operator|=(const Mark& other) {
    for (int lane = 0; lane < lane_count; ++lane) {
      steps[lane] = std::max(steps[lane], other.steps[lane]);
    }
    return *this;
  }
  friend Mark operator|(Mark a, const Mark& b) { return a |= b; }
};

// A region of a device buffer, and the copy between its pinned image and the caller's arrays. The
// copy runs on several threads, each with a range that starts at a multiple of 64 KiB.
struct Chunk {
  device::Region region;
  Copy copy;
};

// Something that took time, for a trace.
struct Span {
  std::string track;
  std::string name;
  std::chrono::steady_clock::time_point start;
  std::chrono::steady_clock::time_point end;
};

// Steps are recorded ahead and carried out as their turn comes, by the recording thread. It alone
// calls OpenCL, and copies when it has nothing to enqueue.
class Scheduler {
 public:
  struct Options {
    Index ring_bytes;      // pinned memory for each direction
    bool overlaps = true;  // one queue for all lanes is quicker for a tiny call
    std::vector<Span>* timeline = nullptr;
    const std::atomic<int>* jobs = nullptr;  // under way on the device, its own included
  };

  Scheduler(const device::Device& device, const Options& options);

  Index largest_chunk() const { return options_.ring_bytes / 2; }
  void copy_with(Index threads) { threads_.employ(threads); }  // this one among them
  Index copiers() const { return threads_.employed(); }
  Index launches() const { return launches_; }

  // Its pinned memory, if kernels can use it. A chunk that lies there is copied, and not
  // transferred. A job must have all its chunks there or none, and upload to no place twice.
  const device::Region& commons() const { return pinned_.for_kernels(); }
  bool is_in_commons(device::Memory buffer) const { return buffer == commons().buffer; }

  // Each step starts on the device `after` a mark, and returns the mark of its own end there.
  // An upload may read the caller's arrays at once. A download writes them only when all that it
  // waited for has succeeded, and then calls `delivered` on this thread, in the order recorded.
  Mark upload(Chunk chunk, const Mark& after);
  Mark launch(Lane lane, device::Launch launch, const Mark& after);
  Mark download(Chunk chunk, const Mark& after, std::function<void()> delivered);

  // A launch that is cheaper, since it has no mark of its own. One that has must follow in its lane
  // before anything waits.
  void launch_unmarked(Lane lane, device::Launch launch, const Mark& after);

  // Has the copy threads do `work` on the parts of `memory`, and waits. No step may be under way.
  void share_out(std::span<std::byte> memory, Copy work);

  // The same for the copy of an upload, which is not sent, so as to time it.
  void rehearse(Index bytes, Copy copy) {
    share_out(rings_[up].memory.first(bytes), std::move(copy));
  }

  bool reached(const Mark& mark) const;

  // Returns when every step is complete and delivered.
  void finish();

  // The same for the downloads and what they wait for. Uploads may go on.
  void finish_downloads();

  // After an exception: delivers the downloads that had begun to be written, drops the other
  // steps, and returns when neither the device nor a thread is at work.
  void abandon() noexcept;

 private:
  using Clock = std::chrono::steady_clock;

  struct Step {
    Index order = 0;  // among all lanes
    Mark after;
    device::Launch launch;
    bool is_awaited = true;
    bool is_in_place = false;  // a transfer with no command
    device::Region region;
    CopyJob job;
    Index ring_end = 0;
    std::function<void()> delivered;
    device::Event event;
    Clock::time_point enqueued_at;
  };

  // Steps are counted from the scheduler's first, and pass these stages in order.
  struct Steps {
    std::deque<Step> list;  // from the first that is not retired
    Index retired = 0;
    Index complete = 0;  // with all that they waited for
    Index enqueued = 0;
    Index staged = 0;  // transfers that have their pinned memory

    Index recorded() const { return retired + std::ssize(list); }
    Step& operator[](Index step) { return list[step - retired]; }

    // The first enqueued step that is not complete and is awaited, which stands for those before.
    Index next_event();
  };

  // Pinned memory, taken and returned in order. Positions count on as it wraps.
  struct Ring {
    std::span<std::byte> memory;
    Index head = 0;
    Index tail = 0;
  };

  const device::Queue& queue(int lane) const { return queues_[lane % queues_.size()]; }
  Step& record(Lane lane, const Mark& after);
  Mark proceed(Lane lane);
  bool may_enqueue(Lane lane, const Step& step) const;
  bool stage(Direction direction);
  bool enqueue(Lane lane);
  bool is_time_to_poll();
  bool complete(Lane lane, bool polls);
  bool retire(Lane lane);
  Direction most_urgent();
  bool advance();
  template <class Condition>
  void work_until(Condition is_over);
  void wait_for_oldest();
  Copy timed(Copy copy, const char* name);
  void trace(Lane lane, const Step& step);

  Options options_;
  Clock::duration patience_;
  std::vector<device::Queue> queues_;
  device::PinnedMemory pinned_;
  std::array<Ring, 2> rings_;
  std::array<Steps, lane_count> lanes_;
  Index recorded_ = 0;
  Index backlog_ = 0;
  Index launches_ = 0;
  bool owes_a_flush_ = false;  // with one queue, the flush waits until this thread is idle
  Clock::time_point next_poll_;
  std::mutex timeline_mutex_;
  CopyThreads threads_;
};

}  // namespace ferryblas::runtime
