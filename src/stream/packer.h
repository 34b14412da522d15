// Brings blocks of the caller's matrices to the device, and packs them there.
#pragma once

#include "stream/layers.h"

namespace ferryblas::stream {

// Enough for the uploads to run on while the multiplies keep a pack waiting.
inline constexpr Index most_landings = 6;

// A block lands as it is in one of a few buffers, taken in turn, and is packed from there. While it
// is still there it is not sent again, so A crosses once for A times its transpose.
template <class T>
class Packer {
 public:
  Packer(Job& job, const Packing& packing, std::span<const device::Memory> buffers)
      : job_(job), packing_(packing) {
    for (device::Memory buffer : buffers) landings_.push_back({buffer});
  }

  // Later packs wait for this.
  void hold_until(const Mark& mark) { hold_ |= mark; }

  // When all packs so far are complete.
  const Mark& packed() const { return packed_; }

  // Packs factor times the elements that `source` holds in these rows and columns, at the same
  // position in `to`. With `both_halves`, their mirror images are packed too.
  void pack(const Matrix<const T>& source, Range rows, Range ks, T factor, const Packed& to,
            bool both_halves = false) {
    ks = source.with_diagonal().stored_cols(rows).within(ks);
    rows = source.with_diagonal().stored_rows(ks).within(rows);
    if (rows.empty() || ks.empty()) return;

    const Matrix<const T> block = source.block(rows, ks);
    Landing& landing = land(block);
    const Resident<T> image = image_of(block, {landing.buffer});
    launch(packing_.pack(image, factor, to.from(rows.begin, ks.begin)), landing.uploaded);
    if (both_halves) {
      const Packed across = to.from(ks.begin - source.diagonal, rows.begin + source.diagonal);
      launch(packing_.pack(image.mirror_image(), factor, across), {});
    }
    landing.read = packed_;
  }

  void pad(const Packed& end, Index rows) {
    if (auto zeroes = packing_.pad(end, rows)) launch(std::move(*zeroes), {});
  }

  // Has the multiplier prepare rows that are now packed whole.
  void prepare(const Multiplier& multiplier, const Operand& operand, Index rows, const Sum& sum) {
    multiplier.prepare(operand, rows, sum,
                       [this](device::Launch step) { launch(std::move(step), {}); });
  }

 private:
  struct Landing {
    device::Memory buffer;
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
    landing.uploaded = upload(job_, block, image_of(block, {landing.buffer}), landing.read);
    return landing;
  }

  void launch(device::Launch kernel, const Mark& after) {
    packed_ =
        job_.scheduler().launch(pack_lane, std::move(kernel), after | std::exchange(hold_, {}));
  }

  Job& job_;
  const Packing& packing_;
  std::vector<Landing> landings_;
  std::size_t turn_ = 0;
  Mark hold_;
  Mark packed_;
};

}  // namespace ferryblas::stream
