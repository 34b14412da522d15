// One call's hold on a device.
#pragma once

#include <optional>

#include "runtime/calling_host.h"
#include "runtime/context.h"
#include "runtime/copy_bytes.h"
#include "runtime/exponents.h"
#include "runtime/progress.h"
#include "runtime/transfer.h"

namespace ferryblas::runtime {

// A view that owns its memory. The pool gets that back at the end of the scope, when the steps that
// use it need only have been recorded.
template <class T>
struct DeviceMatrix : Resident<T> {
  Pool::Loan memory;
};

// An algorithm on device matrices records uploads, kernels and downloads in the order in which a
// textbook would do them. Kernels run in that order. A transfer waits for the kernels before it,
// and holds up only those later ones that are given a part of its memory.
//
// A pipeline that needs kernels side by side reserves its buffers from pool(), and orders its steps
// itself on scheduler().
class Job {
 public:
  static constexpr Index large = Index{1} << 30;

  // `bytes` is about how many the call moves in all. Throws Unavailable within a CallingHost.
  explicit Job(Context& context, Index bytes = large)
      : Job(context, bytes, take_channel(context, bytes)) {}
  ~Job();
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  Context& context() { return context_; }
  device::Device& device() { return context_.device(); }
  const Tuning& tuning() const { return context_.tuning(); }
  Scheduler& scheduler() { return *channel_.scheduler; }
  Pool& pool() { return *channel_.pool; }
  Progress& progress() { return progress_; }
  Index bytes() const { return bytes_; }

  // The most that one transfer should move. A short call takes short chunks, so that the link
  // starts soon after the copy.
  Index chunk_bytes() const { return chunk_bytes_; }

  // Whether it is one of several short calls. Those keep the device busy for each other, and the
  // fewer commands each gives, the less they wait for the driver.
  bool is_in_company() const { return is_in_company_; }

  Stores stores() const;

  // Column-major, with no gaps. Throws OutOfDeviceMemory.
  template <class T>
  DeviceMatrix<T> allocate(Index rows, Index cols = 1) {
    Pool::Loan memory = borrow(rows * cols * Index{sizeof(T)});
    return {{{memory->buffer.get()}, rows, cols, 1, rows}, std::move(memory)};
  }

  // With the band and the flags of `host`, and its order in memory.
  template <class T>
  auto allocate_like(const Matrix<T>& host) {
    auto twin = allocate<std::remove_const_t<T>>(host.rows, host.cols);
    return decltype(twin){image_of(host, twin.data), std::move(twin.memory)};
  }

  // Only the elements that `host` stores are read, and the others are left undefined on the device.
  // They are read at any time until the job is at rest, so they must outlast a run() that throws.
  template <class T>
  void upload(const Matrix<T>& host, const Resident<std::remove_const_t<T>>& to) {
    if constexpr (std::is_same_v<Real<std::remove_const_t<T>>, float>) {
      refuse_subnormals<std::remove_const_t<T>>(device().description(), {host});
    }
    send(host, to);
  }

  template <class T>
  auto upload(const Matrix<T>& host) {
    auto twin = allocate_like(host);
    upload(host, twin);
    return twin;
  }

  // A column of our own numbers, which the job keeps for as long as it needs them. A device may
  // take the subnormal ones for 0, as it does those that it computes itself.
  template <class T>
  DeviceMatrix<T> upload(std::vector<T> values) {
    const auto kept = std::make_shared<const std::vector<T>>(std::move(values));
    kept_.push_back(kept);
    const Matrix<const T> column{kept->data(), std::ssize(*kept), 1};
    auto twin = allocate_like(column);
    send(column, twin);
    return twin;
  }

  // Only the elements that `host` stores are written, and only if all before has succeeded.
  template <class T>
  void download(const Resident<T>& from, const Matrix<T>& host) {
    const Footprint memory = footprint_of(from);
    note_transfer(memory, runtime::download(*this, from, T{0}, host, host.all_rows(),
                                            host.all_cols(), turn_of(memory)));
  }

  // A column-major view's elements, once the kernels before are done.
  template <class T>
  std::vector<T> read(const Resident<T>& from) {
    std::vector<T> values(from.rows * from.cols);
    or_abandon([&] {
      download(from, {values.data(), from.rows, from.cols, 1, from.rows});
      finish_downloads();
    });
    return values;
  }

  // See Device::kernel. It is a search, which a loop over columns should do beforehand.
  template <class T>
  device::GroupKernel kernel(std::initializer_list<std::string_view> files, std::string_view name,
                             Index wanted_group = 256, const std::string& defines = {}) {
    return device().kernel(files, type_of<T>, name, wanted_group, defines);
  }

  // Does nothing if there are no groups.
  template <class... Arguments>
  void launch(const device::GroupKernel& kernel, device::Extents groups,
              const Arguments&... arguments) {
    if (groups[0] > 0 && groups[1] > 0) launch(kernel.on(groups).with(arguments...), arguments...);
  }

  // For a launch that has its arguments already. `operands` are the views that it may touch.
  template <class... Operands>
  void launch(device::Launch ready, const Operands&... operands) {
    Mark after;
    ((after |= transfers_of(footprint_of(operands))), ...);
    record(std::move(ready), after);
  }

  // Returns when all that is recorded is done: the job is then at rest.
  void finish();

  // Calls `record`, and finishes. Whether this returns or throws, the job is at rest.
  template <class Record>
  void run(Record&& record) {
    or_abandon([&] {
      record();
      finish();
    });
  }

  // The same for a pipeline, which is recorded again with a smaller budget while the device's
  // memory is short. Afterwards progress() says what was delivered.
  template <class Record>
  void run_to_fit(Record&& record) {
    progress_ = {};
    while (true) {
      try {
        return run(record);
      } catch (const OutOfDeviceMemory&) {
        if (pool().has_room()) continue;
        pool().release();
        throw;
      }
    }
  }

  // From now on, its launches count as made for a caller, unless it works in the background.
  void count_launches();

 private:
  template <class T>
  void send(const Matrix<T>& host, const Resident<std::remove_const_t<T>>& to) {
    // In pieces, so that kernels can start on the first columns.
    const Index width =
        std::max(ceil_div(to.cols, 16), chunk_bytes() / (to.rows * Index{sizeof(T)} + 1));
    for_each_piece(to.all_cols(), to.row_stride == 1 ? width : to.cols, [&](Range cols) {
      const Footprint memory = footprint_of(to.col_block(cols));
      note_transfer(memory, runtime::upload<std::remove_const_t<T>>(
                                *this, host.col_block(cols), to.col_block(cols), turn_of(memory)));
    });
  }

  struct Transfer {
    Footprint memory;
    Mark end;
  };
  struct Kernel {
    device::Launch launch;
    Mark after;
  };

  using HeldChannel = std::pair<Channel&, std::unique_lock<std::mutex>>;

  static HeldChannel take_channel(Context& context, Index bytes);
  Job(Context& context, Index bytes, HeldChannel held);

  template <class Work>
  void or_abandon(Work work) {
    try {
      work();
    } catch (...) {
      abandon();
      throw;
    }
  }

  Pool::Loan borrow(Index bytes);
  Mark transfers_of(const Footprint& memory) const;
  Mark turn_of(const Footprint& memory);
  void note_transfer(const Footprint& memory, const Mark& end);
  void record(device::Launch launch, const Mark& after);
  void finish_downloads();
  void abandon() noexcept;

  Context& context_;
  Channel& channel_;
  std::unique_lock<std::mutex> lock_;
  Index bytes_;
  bool is_in_company_;
  Index chunk_bytes_;
  Progress progress_;
  std::vector<Transfer> transfers_;  // since the job was last at rest
  std::optional<Kernel> newest_;     // held back until it is known whether a step waits for it
  Mark kernels_;
  std::vector<std::shared_ptr<const void>> kept_;
  std::optional<Index> counted_from_;
};

// How many kernels this process has launched for callers. Measurements do not count.
std::uint64_t kernel_launches();

// Of the device that had the latest job, or null.
const char* device_name();

}  // namespace ferryblas::runtime
