// The pipeline of levels 1 and 2, whose kernels read each element once and need no packing.
#pragma once

#include "runtime/copy.h"
#include "stream/layers.h"

namespace ferryblas::stream {

// How many diagonals a view stores, were it large enough.
template <class View>
Index band_width(const View& view) {
  return view.band.below + view.band.above + 1;
}

// The size of a batch decides the order of a sum. So for a call that may get a side channel it is
// what the smallest of them can take, whichever channel the call has got.
inline Index batch_bytes(const Job& job) {
  constexpr Index on_any_channel = Index{512} << 10;
  return job.bytes() <= largest_side_call ? std::min(job.chunk_bytes(), on_any_channel)
                                          : job.chunk_bytes();
}

// Work goes in batches: a few views that travel in one transfer, the kernels that use them, and
// perhaps one transfer back. Batches take a few buffers in turn, so that one goes up while others
// are worked on and come back. Their kernels run in order.
template <class T>
class Batches {
 public:
  // Reserves its buffers, with up to two `spares` of a batch's size.
  explicit Batches(Job& job, Index spares = 0)
      : scheduler_(job.scheduler()),
        stores_(job.stores()),
        capacity_(std::min(std::min(batch_bytes(job), job.pool().largest_buffer() / 8) / size,
                           most_elements)),
        buffers_(job.pool().reserve(std::vector(turns + spares, capacity_ * size))) {}

  // Of a batch, in elements: at least 4096.
  Index capacity() const { return capacity_; }
  Place spare(Index which) const { return {buffers_[turns + which]}; }

  // Each takes room in the current batch. An input goes up before the next launch.
  Place room(Index elements) { return {buffers_[turn_], std::exchange(used_, used_ + elements)}; }
  Resident<T> input(const Matrix<const T>& host) { return stow(host, inputs_); }
  Resident<T> output(const Matrix<T>& host, bool is_read) {
    const Resident<T> image = stow(host, outputs_);
    if (is_read) inputs_.push_back({outputs_.back().view, outputs_.back().elements});
    return image;
  }

  Mark launch(device::Launch kernel, const Mark& after = {}) {
    Mark& last = last_[turn_];
    if (!inputs_.empty()) {
      last = scheduler_.upload(chunk_of(std::exchange(inputs_, {}), gather_with<T>(stores_)), last);
    }
    return last = scheduler_.launch(first_compute_lane, std::move(kernel), last | after);
  }

  // Each ends the batch. Its outputs reach the caller all together or not at all.
  void close() {
    turn_ = (turn_ + 1) % turns;
    used_ = 0;
  }
  void send_back(Chunk chunk, std::function<void()> delivered) {
    last_[turn_] = scheduler_.download(std::move(chunk), last_[turn_], std::move(delivered));
    close();
  }
  void send_outputs_back(std::function<void()> delivered) {
    send_back(chunk_of(std::exchange(outputs_, {}), adding_to(T{0})), std::move(delivered));
  }

 private:
  static constexpr Index size = sizeof(T);
  static constexpr Index turns = 4;
  static constexpr Index most_elements = Index{1} << 24;  // a float can count this far

  // A view of the caller's array, and where its column-major image lies in the batch.
  template <class Element>
  struct Item {
    Matrix<Element> view;
    Range elements;
  };

  // The image keeps the order of the host's memory, so that the copy runs straight.
  template <class Element>
  Resident<T> stow(Matrix<Element> view, std::vector<Item<Element>>& items) {
    const bool turned = !view.is_column_major();
    if (turned) view = view.transposed();
    const bool backwards = view.row_stride < 0;
    if (backwards) view = view.reversed();

    Resident<T> image{room(0),       view.rows,      view.cols,      1, view.rows, view.band,
                      view.diagonal, view.structure, view.conjugated};
    if (band_width(view) < view.rows && view.row_growth == 0 && view.col_growth == 0) {
      view = diagonals_of(view);
      image.data.offset += (view.cols - 1) * (view.rows + 1) - view.diagonal;
      image.col_stride = -(view.rows + 1);
    }
    const Index count = view.rows * view.cols;
    if (count > 0) items.push_back({view, Range{0, count}.shifted(room(count).offset)});

    if (backwards) image = image.reversed();
    return turned ? image.transposed() : image;
  }

  // A band with one row for each diagonal. With the last column first, the corners that lie
  // outside the matrix are themselves outside a band.
  template <class Element>
  static Matrix<Element> diagonals_of(const Matrix<Element>& view) {
    const Index last = view.cols - 1;
    const Index top = last - view.diagonal - view.band.above;
    return {view.address(top, last),
            band_width(view),
            view.cols,
            view.row_stride,
            -(view.row_stride + view.col_stride),
            {.below = view.rows - 1, .above = 0},
            top};
  }

  template <class Element, class CopyElements>
  Chunk chunk_of(std::vector<Item<Element>> items, CopyElements copy) const {
    const Index first = items.front().elements.begin;
    const Range all{first * size, items.back().elements.end * size};
    return {{buffers_[turn_], all},
            [items = std::move(items), first, copy](std::byte* pinned, Range bytes) {
              const Range wanted = Range{bytes.begin / size, bytes.end / size}.shifted(first);
              for (const auto& [view, elements] : items) {
                const Range part = wanted.within(elements).shifted(-elements.begin);
                if (part.empty()) continue;
                copy(view, reinterpret_cast<T*>(pinned) + (elements.begin - first), part);
              }
            }};
  }

  Scheduler& scheduler_;
  Stores stores_;
  Index capacity_;
  std::vector<device::Memory> buffers_;
  std::array<Mark, turns> last_;  // the latest step on each buffer
  Index turn_ = 0;
  Index used_ = 0;
  std::vector<Item<const T>> inputs_;
  std::vector<Item<T>> outputs_;
};

}  // namespace ferryblas::stream
