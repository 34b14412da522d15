// Command queues, the memory that their commands move, and the events that mark their ends.
#pragma once

#include <chrono>
#include <span>

#include "device/device.h"

namespace ferryblas::device {

using Buffer = Handle<cl_mem>;

// Counted from the enqueue of a command.
struct Interval {
  std::chrono::nanoseconds start;
  std::chrono::nanoseconds end;
};

class Event {
 public:
  Event() = default;
  Event(cl_event event, const char* call) : handle_(event), call_(call) {}

  // Both throw if the command ended in error.
  bool is_complete() const;
  void wait() const;

  // Of a complete command on a timed queue.
  Interval interval() const;

 private:
  cl_event get() const { return handle_.get(); }

  Handle<cl_event> handle_;
  const char* call_ = "";
};

// Runs its commands in order.
class Queue {
 public:
  explicit Queue(const Device& device, bool timed = false);

  cl_command_queue get() const { return handle_->get(); }

  Event write(cl_mem to, Index offset, std::span<const std::byte> from) const;
  Event read(cl_mem from, Index offset, std::span<std::byte> to) const;
  Event launch(const Launch& launch) const;
  void flush() const;

  // Waits for every command, whatever becomes of it.
  void settle() const noexcept;

  // Device memory that really is there: drivers put off allocating until the first use.
  Buffer allocate(Index bytes) const;

 private:
  Event enqueue(const Launch& launch) const;

  cl_context context_;
  bool is_on_cpu_;
  std::shared_ptr<Handle<cl_command_queue>> handle_;
};

// Host memory that the device reads and writes at the full rate of the link.
class PinnedMemory {
 public:
  PinnedMemory(const Device& device, Index bytes);
  ~PinnedMemory();
  PinnedMemory(const PinnedMemory&) = delete;
  PinnedMemory& operator=(const PinnedMemory&) = delete;

  std::span<std::byte> bytes() const { return bytes_; }

 private:
  Queue queue_;
  Buffer buffer_;
  std::span<std::byte> bytes_;
};

}  // namespace ferryblas::device
