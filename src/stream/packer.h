// Brings blocks of the caller's matrices to the device, and packs them there.
#pragma once

#include "stream/layers.h"

namespace ferryblas::stream {

// Enough for the uploads to run on while the multiplies keep a pack waiting.
inline constexpr Index most_landings = 6;

// The elements that a block takes in pinned memory, where the next starts on a cache line.
template <class T>
Index room_in_place(const Matrix<T>& block) {
  return round_up(block.rows * block.cols, 64);
}

// A block lands as it is in one of a few buffers, taken in turn, and is packed from there. While it
// is still there it is not sent again, so A crosses once for A times its transpose.
template <class T>
class Packer {
 public:
  Packer(Job& job, const Packing& packing, std::span<const device::Memory> buffers)
      : job_(job), packing_(packing) {
    for (device::Memory buffer : buffers) landings_.push_back({{buffer}});
  }

  // Blocks stay in pinned memory instead, one after another from `start` on. The multiplies must
  // then follow in the pack lane, since the packs get no marks of their own.
  void land_in_place(Place start) { in_place_ = start; }

  // Later packs wait for this.
  void hold_until(const Mark& mark) { hold_ |= mark; }

  // When all packs so far are complete.
  const Mark& packed() const { return packed_; }

  // Packs factor times the elements that `source` holds in these rows and columns, at the same
  // position in `to`. With `ends_rows`, zeros follow the last of `ks`. With `both_halves`, the
  // mirror images are packed too.
  void pack(const Matrix<const T>& source, Range rows, Range ks, T factor, const Packed& to,
            bool ends_rows = false, bool both_halves = false) {
    const Range held = source.with_diagonal().stored_cols(rows).within(ks);
    rows = source.with_diagonal().stored_rows(held).within(rows);
    if (rows.empty() || held.empty()) return;

    const Matrix<const T> block = source.block(rows, held);
    Landing& landing = land(block);
    resident::PackOptions options{.pads = ends_rows && held.end == ks.end,
                                  .is_across_link = in_place_.has_value()};
    if (both_halves)
      options.mirror = to.from(held.begin - source.diagonal, rows.begin + source.diagonal);
    launch(packing_.pack(image_of(block, landing.place), factor, to.from(rows.begin, held.begin),
                         options),
           landing.uploaded);
    landing.read = packed_;
  }

  // Has the multiplier prepare rows that are now packed whole.
  void prepare(const Multiplier& multiplier, const Operand& operand, Index rows, const Sum& sum) {
    multiplier.prepare(operand, rows, sum,
                       [this](device::Launch step) { launch(std::move(step), {}); });
  }

 private:
  struct Landing {
    Place place;
    Matrix<const T> block = {};
    Mark uploaded = {};
    Mark read = {};
  };

  static bool same_memory(const Matrix<const T>& x, const Matrix<const T>& y) {
    return x.is_dense() && y.is_dense() && x.data == y.data && x.rows == y.rows &&
           x.cols == y.cols && x.row_stride == y.row_stride && x.col_stride == y.col_stride;
  }

  Landing& land(const Matrix<const T>& block) {
    for (Landing& landing : landings_) {
      if (same_memory(landing.block, block)) return landing;
    }
    Landing& landing = landings_[turn_++ % landings_.size()];
    landing.block = block;
    if (in_place_) landing.place = std::exchange(*in_place_, *in_place_ + room_in_place(block));
    landing.uploaded = upload(job_, block, image_of(block, landing.place), landing.read);
    return landing;
  }

  void launch(device::Launch kernel, const Mark& after) {
    if (in_place_) return job_.scheduler().launch_unmarked(pack_lane, std::move(kernel), after);
    packed_ =
        job_.scheduler().launch(pack_lane, std::move(kernel), after | std::exchange(hold_, {}));
  }

  Job& job_;
  const Packing& packing_;
  std::vector<Landing> landings_;
  std::size_t turn_ = 0;
  std::optional<Place> in_place_;
  Mark hold_;
  Mark packed_;
};

}  // namespace ferryblas::stream
