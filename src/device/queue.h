// Command queues, the memory that their commands move, and the events that mark their ends.
#pragma once

#include <chrono>
#include <optional>
#include <span>

#include "device/device.h"
#include "process/pages.h"

namespace ferryblas::device {

// Bytes of a buffer: `lines` runs like the first, each `pitch` bytes after the one before. On the
// host they follow one another without gaps.
struct Region {
  Memory buffer = nullptr;
  Range first;
  Index lines = 1;
  Index pitch = 0;

  Index bytes() const { return first.size() * lines; }
  bool has_gaps() const { return lines > 1 && pitch != first.size(); }
};

// Counted from the enqueue of a command.
struct Interval {
  std::chrono::nanoseconds start;
  std::chrono::nanoseconds end;
};

class Event {
 public:
  Event() = default;
  Event(_cl_event* event, const char* call) : handle_(event), call_(call) {}

  explicit operator bool() const { return handle_ != nullptr; }

  // Both throw if the command ended in error.
  bool is_complete() const;
  void wait() const;

  // Of a complete command on a timed queue.
  Interval interval() const;

 private:
  _cl_event* get() const { return handle_.get(); }

  Handle<_cl_event*> handle_;
  const char* call_ = "";
};

// Runs its commands in order.
class Queue {
 public:
  explicit Queue(const Device& device, bool timed = false);

  _cl_command_queue* get() const { return handle_->get(); }

  Event write(const Region& to, const void* from) const;
  Event read(const Region& from, void* to) const;

  // A launch that nobody waits for may come without an event, if a later one shows its failure.
  Event launch(const Launch& launch, bool is_awaited = true) const;
  void flush() const;

  // OpenCL promises the results of a command to the host and to other queues only after a wait,
  // even if a poll has found it complete.
  void synchronize(const Event& complete) const;

  // Waits for every command, whatever becomes of it.
  void settle() const noexcept;

  // Device memory that really is there: drivers put off allocating until the first use.
  Buffer allocate(Index bytes) const;

 private:
  Event enqueue(const Launch& launch, bool with_event) const;

  _cl_context* context_;
  bool is_on_cpu_;
  bool failures_persist_;
  bool polls_suffice_;
  std::shared_ptr<Handle<_cl_command_queue*>> handle_;
};

// Host memory that the device reads and writes at the full rate of the link.
class PinnedMemory {
 public:
  PinnedMemory(const Device& device, Index bytes);
  ~PinnedMemory();
  PinnedMemory(const PinnedMemory&) = delete;
  PinnedMemory& operator=(const PinnedMemory&) = delete;

  std::span<std::byte> bytes() const { return bytes_; }

  // The same memory for kernels. Empty unless they can use it while the host does.
  const Region& for_kernels() const { return for_kernels_; }

 private:
  bool pin_own_pages(const Device& device, Index bytes);

  Queue queue_;
  std::optional<HugePages> pages_;
  Buffer buffer_;
  std::span<std::byte> bytes_;
  Region for_kernels_{};
};

}  // namespace ferryblas::device
