#include "device/queue.h"

#include "device/driver_scope.h"
#include "device/opencl.h"
#include "process/thread.h"

namespace ferryblas::device {
namespace {

// Calls a clEnqueue* function, which all end in a wait list and an event. The event exists only
// if the call succeeded.
template <class Enqueue>
Event enqueued(const char* call, Enqueue enqueue, Where where = Where::current()) {
  cl_event event = nullptr;
  check(enqueue(0U, nullptr, &event), call, where);
  return {event, call};
}

[[noreturn]] void rethrow_from_allocation(const Error& error) {
  if (is_shortage(error.status())) throw OutOfMemory(error);
  throw;
}

// A region in the terms of the clEnqueue*Rect functions.
struct Rectangle {
  using Triple = std::array<std::size_t, 3>;
  Triple origin{};
  Triple corner{};
  Triple extents{1, 1, 1};

  explicit Rectangle(const Region& region) {
    corner[0] = region.first.begin % region.pitch;
    corner[1] = region.first.begin / region.pitch;
    extents[0] = region.first.size();
    extents[1] = region.lines;
  }
};

}  // namespace

bool Event::is_complete() const {
  cl_int state = CL_QUEUED;
  check(clGetEventInfo(get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr),
        "clGetEventInfo");
  if (state < 0) fail(state, std::string("the command of ") + call_);
  return state == CL_COMPLETE;
}

void Event::wait() const {
  cl_event event = get();
  const cl_int status = clWaitForEvents(1, &event);
  if (status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) is_complete();  // names the cause
  check(status, "clWaitForEvents");
}

Interval Event::interval() const {
  const auto nanoseconds = [&](cl_profiling_info moment) {
    cl_long time = 0;
    check(clGetEventProfilingInfo(get(), moment, sizeof time, &time, nullptr),
          "clGetEventProfilingInfo");
    return std::chrono::nanoseconds(time);
  };
  const auto queued = nanoseconds(CL_PROFILING_COMMAND_QUEUED);
  return {nanoseconds(CL_PROFILING_COMMAND_START) - queued,
          nanoseconds(CL_PROFILING_COMMAND_END) - queued};
}

void Queue::synchronize(const Event& complete) const {
  if (!polls_suffice_) complete.wait();
}

// On NVIDIA's driver, a kernel that fails makes every later command fail, and all queues see what
// a complete command has written.
Queue::Queue(const Device& device, bool timed)
    : context_(device.context()),
      is_on_cpu_(!device.description().is_gpu),
      failures_persist_(device.description().nvidia_architecture > 0),
      polls_suffice_(failures_persist_) {
  const SignalsBlocked inherited;
  handle_ = std::make_shared<Handle<cl_command_queue>>(
      clCreateCommandQueue(context_, device.description().id, timed ? CL_QUEUE_PROFILING_ENABLE : 0,
                           Status("clCreateCommandQueue")));
}

Event Queue::write(const Region& to, const void* from) const {
  if (!to.has_gaps()) {
    return enqueued("clEnqueueWriteBuffer", [&](auto... events) {
      return clEnqueueWriteBuffer(get(), to.buffer, CL_FALSE, to.first.begin, to.bytes(), from,
                                  events...);
    });
  }
  const Rectangle r(to);
  return enqueued("clEnqueueWriteBufferRect", [&](auto... events) {
    return clEnqueueWriteBufferRect(get(), to.buffer, CL_FALSE, r.corner.data(), r.origin.data(),
                                    r.extents.data(), to.pitch, 0, 0, 0, from, events...);
  });
}

Event Queue::read(const Region& from, void* to) const {
  if (!from.has_gaps()) {
    return enqueued("clEnqueueReadBuffer", [&](auto... events) {
      return clEnqueueReadBuffer(get(), from.buffer, CL_FALSE, from.first.begin, from.bytes(), to,
                                 events...);
    });
  }
  const Rectangle r(from);
  return enqueued("clEnqueueReadBufferRect", [&](auto... events) {
    return clEnqueueReadBufferRect(get(), from.buffer, CL_FALSE, r.corner.data(), r.origin.data(),
                                   r.extents.data(), from.pitch, 0, 0, 0, to, events...);
  });
}

// A driver may put off compiling a kernel until it first runs, and PoCL does it again for the first
// wide grid. PoCL 3 also miscounts, and aborts, if a kernel gets a wider grid while two launches of
// it run.
Event Queue::launch(const Launch& launch, bool is_awaited) const {
  Kernel& kernel = *launch.kernel_;
  const std::lock_guard lock(kernel.launching);
  bool is_wide = false;
  if (is_on_cpu_) {
    const auto former = std::exchange(kernel.last_queue, handle_).lock();
    if (former != nullptr && former != handle_) clFinish(former->get());
    is_wide = std::max(launch.items(0), launch.items(1)) >= 65535;
  }
  if (kernel.has_run[is_wide]) return enqueue(launch, is_awaited || !failures_persist_);
  return in_driver_scope([&] {
    Event event = enqueue(launch, true);
    event.wait();
    kernel.has_run[is_wide] = true;
    return event;
  });
}

Event Queue::enqueue(const Launch& launch, bool with_event) const {
  std::array<std::size_t, 2> items{};
  std::array<std::size_t, 2> group{};
  for (const int axis : {0, 1}) {
    group[axis] = launch.group_[axis];
    items[axis] = launch.items(axis);
  }
  cl_kernel kernel = launch.kernel_->handle.get();
  const char* value = launch.arguments_.data();
  for (cl_uint position = 0; const std::size_t size : launch.sizes_) {
    check(clSetKernelArg(kernel, position++, size, value), "clSetKernelArg");
    value += round_up(static_cast<Index>(size), Launch::alignment);
  }
  return enqueued(
      "clEnqueueNDRangeKernel", [&](cl_uint count, const cl_event* after, cl_event* event) {
        return clEnqueueNDRangeKernel(get(), kernel, 2, nullptr, items.data(), group.data(), count,
                                      after, with_event ? event : nullptr);
      });
}

void Queue::flush() const { check(clFlush(get()), "clFlush"); }

void Queue::settle() const noexcept { clFinish(get()); }

Buffer Queue::allocate(Index bytes) const try {
  Buffer buffer(
      clCreateBuffer(context_, CL_MEM_READ_WRITE, bytes, nullptr, Status("clCreateBuffer")));
  static constexpr std::byte first_use{};
  write({buffer.get(), {0, 1}}, &first_use).wait();
  return buffer;
} catch (const Error& error) {
  rethrow_from_allocation(error);
}

// NVIDIA's driver pins huge pages that we give it much faster than it allocates pinned memory.
bool PinnedMemory::pin_own_pages(const Device& device, Index bytes) {
  using Create = cl_mem (*)(cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*, cl_int*);
  constexpr cl_bitfield pinned = 2;  // of cl_nv_create_buffer
  const Description& description = device.description();
  if (!description.pins_our_memory) return false;
  const auto create = reinterpret_cast<Create>(
      clGetExtensionFunctionAddressForPlatform(description.platform_id, "clCreateBufferNV"));
  if (create == nullptr) return false;
  bytes_ = pages_.emplace(bytes).bytes();
  if (!bytes_.empty())
    buffer_.reset(
        create(device.context(), CL_MEM_USE_HOST_PTR, pinned, bytes, bytes_.data(), nullptr));
  if (!buffer_) pages_.reset();
  return pages_.has_value();
}

PinnedMemory::PinnedMemory(const Device& device, Index bytes) : queue_(device) {
  // As a kernel's argument, the buffer would stand for a copy on the GPU. So they get the address.
  if (pin_own_pages(device, bytes)) {
    for_kernels_ = {nullptr, Range{0, bytes}.shifted(reinterpret_cast<Index>(bytes_.data()))};
    return;
  }
  try {
    buffer_.reset(clCreateBuffer(device.context(), CL_MEM_ALLOC_HOST_PTR, bytes, nullptr,
                                 Status("clCreateBuffer")));
    void* start =
        clEnqueueMapBuffer(queue_.get(), buffer_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                           bytes, 0, nullptr, nullptr, Status("clEnqueueMapBuffer"));
    bytes_ = {static_cast<std::byte*>(start), static_cast<std::size_t>(bytes)};
    if (!device.description().is_gpu) for_kernels_ = {buffer_.get(), {0, bytes}};
  } catch (const Error& error) {
    rethrow_from_allocation(error);
  }
}

PinnedMemory::~PinnedMemory() {
  if (pages_) return;
  clEnqueueUnmapMemObject(queue_.get(), buffer_.get(), bytes_.data(), 0, nullptr, nullptr);
  queue_.settle();
}

}  // namespace ferryblas::device
