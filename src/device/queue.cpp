#include "device/queue.h"

#include "device/driver_scope.h"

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

Queue::Queue(const Device& device, bool timed)
    : context_(device.context()), is_on_cpu_(!device.description().is_gpu) {
  const SignalsBlocked inherited;
  handle_ = std::make_shared<Handle<cl_command_queue>>(
      clCreateCommandQueue(context_, device.description().id, timed ? CL_QUEUE_PROFILING_ENABLE : 0,
                           Status("clCreateCommandQueue")));
}

Event Queue::write(cl_mem to, Index offset, std::span<const std::byte> from) const {
  return enqueued("clEnqueueWriteBuffer", [&](auto... events) {
    return clEnqueueWriteBuffer(get(), to, CL_FALSE, offset, from.size(), from.data(), events...);
  });
}

Event Queue::read(cl_mem from, Index offset, std::span<std::byte> to) const {
  return enqueued("clEnqueueReadBuffer", [&](auto... events) {
    return clEnqueueReadBuffer(get(), from, CL_FALSE, offset, to.size(), to.data(), events...);
  });
}

// A driver may put off compiling a kernel until it first runs, and PoCL does it again for the first
// wide grid. PoCL 3 also miscounts, and aborts, if a kernel gets a wider grid while two launches of
// it run.
Event Queue::launch(const Launch& launch) const {
  Kernel& kernel = *launch.kernel_;
  const std::lock_guard lock(kernel.launching);
  bool is_wide = false;
  if (is_on_cpu_) {
    const auto former = std::exchange(kernel.last_queue, handle_).lock();
    if (former != nullptr && former != handle_) clFinish(former->get());
    is_wide = std::max(launch.items(0), launch.items(1)) >= 65535;
  }
  if (kernel.has_run[is_wide]) return enqueue(launch);
  const DriverScope scope;
  Event event = enqueue(launch);
  event.wait();
  kernel.has_run[is_wide] = true;
  return event;
}

Event Queue::enqueue(const Launch& launch) const {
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
  return enqueued("clEnqueueNDRangeKernel", [&](auto... events) {
    return clEnqueueNDRangeKernel(get(), kernel, 2, nullptr, items.data(), group.data(), events...);
  });
}

void Queue::flush() const { check(clFlush(get()), "clFlush"); }

void Queue::settle() const noexcept { clFinish(get()); }

Buffer Queue::allocate(Index bytes) const {
  Buffer buffer(
      clCreateBuffer(context_, CL_MEM_READ_WRITE, bytes, nullptr, Status("clCreateBuffer")));
  static constexpr std::byte first_use{};
  write(buffer.get(), 0, {&first_use, 1}).wait();
  return buffer;
}

PinnedMemory::PinnedMemory(const Device& device, Index bytes)
    : queue_(device),
      buffer_(clCreateBuffer(device.context(), CL_MEM_ALLOC_HOST_PTR, bytes, nullptr,
                             Status("clCreateBuffer"))) {
  void* start = clEnqueueMapBuffer(queue_.get(), buffer_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                   0, bytes, 0, nullptr, nullptr, Status("clEnqueueMapBuffer"));
  bytes_ = {static_cast<std::byte*>(start), static_cast<std::size_t>(bytes)};
}

PinnedMemory::~PinnedMemory() {
  clEnqueueUnmapMemObject(queue_.get(), buffer_.get(), bytes_.data(), 0, nullptr, nullptr);
  queue_.settle();
}

}  // namespace ferryblas::device
