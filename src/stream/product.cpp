// c is cut into blocks that fit the device, and k into slabs. For each slab, panels of a and b go
// up in turn. Each new panel completes one arm of an L in the block:
//
//          b0  b1  b2
//     a0 |  1 | 3 | 5 |      The arm is multiplied, and after the last slab sent back, while the
//     a1 |  2 | 3 | 5 |      next panels go up. No other order has as much of c under way after
//     a2 |  4   4 | 5 |      as few bytes.
#include "stream/product.h"

#include "runtime/fresh_pages.h"
#include "runtime/parts.h"
#include "stream/alpha.h"
#include "stream/blocking.h"
#include "stream/elementwise.h"
#include "stream/packer.h"

namespace ferryblas::stream {
namespace {

template <class T>
class Pipeline {
 public:
  Pipeline(Job& job, const Multiplier& multiplier, const Product<T>& product, Merge<T> write)
      : job_(job),
        multiplier_(multiplier),
        product_(product),
        write_(std::move(write)),
        alpha_(split_alpha(product)),
        terms_(product.has_second_term() ? 2 : 1),
        blocking_(Blocking::of(job, multiplier, product)),
        buffers_(job.pool().reserve(blocking_.buffer_sizes)),
        packer_(job, multiplier.packing(), std::span(buffers_).subspan(Blocking::landings)) {
    if (blocking_.is_in_place) packer_.land_in_place(commons() + room_in_place(product.c));
  }

  // Rows go from the top down, as a product that overwrites b needs.
  void record() {
    for_each_piece(product_.c.all_rows(), blocking_.rows, [&](Range rows) {
      for_each_piece(product_.c.all_cols(), blocking_.cols, [&](Range cols) {
        if (product_.c.stored_cols(rows).within(cols).empty()) return;
        const Range ks = product_.a.is_mirrored() ? product_.a.all_cols()
                                                  : product_.a.with_diagonal().stored_cols(rows);
        for (Range slab{ks.begin, ks.begin}; slab.end < ks.end;) {
          const Index share = blocking_.starts_shallow && slabs_done_ == 0 ? 4 : 1;
          slab = {slab.end, std::min(slab.end + ceil_div(blocking_.depth, share), ks.end)};
          record_slab({rows, cols, slab, slab.begin == ks.begin, slab.end == ks.end});
        }
        ++blocks_done_;
      });
    });
  }

 private:
  struct Slab {
    Range rows;
    Range cols;
    Range ks;
    bool is_first;
    bool is_last;
    // As its pieces are recorded:
    Operand left = {};
    Operand right = {};
    Place next_result = {};
    Index pieces = 0;
  };

  Place commons() const {
    const device::Region& pinned = job_.scheduler().commons();
    return {pinned.buffer, pinned.first.begin / Index{sizeof(T)}};
  }

  void record_slab(Slab slab) {
    const Index turn = slabs_done_ % 2;
    const Index depth = terms_ * slab.ks.size();
    const Packing& packing = multiplier_.packing();
    slab.left = {packing.packed(buffers_[Blocking::lefts + turn], Side::left, depth),
                 buffers_[Blocking::prepared_lefts + turn]};
    slab.right = {packing.packed(buffers_[Blocking::rights + turn], Side::right, depth),
                  buffers_[Blocking::prepared_rights + turn]};
    slab.next_result =
        blocking_.is_in_place ? commons() : Place{buffers_[Blocking::results + blocks_done_ % 2]};
    if (slab.is_first) result_free_ = std::exchange(results_read_[blocks_done_ % 2], {});
    packer_.hold_until(std::exchange(operands_read_[turn], {}));

    Range rows{slab.rows.begin, slab.rows.begin};  // those that have gone up
    Range cols{slab.cols.begin, slab.cols.begin};
    while (rows != slab.rows || cols != slab.cols) {
      if (cols == slab.cols || (rows != slab.rows && rows.size() <= cols.size())) {
        const Range panel{rows.end, std::min(rows.end + blocking_.panel, slab.rows.end)};
        send_left(slab, panel);
        record_arm(slab, panel, cols);
        rows.end = panel.end;
      } else {
        const Range panel{cols.end, std::min(cols.end + blocking_.panel, slab.cols.end)};
        send_right(slab, panel);
        record_arm(slab, rows, panel);
        cols.end = panel.end;
      }
    }
    ++slabs_done_;
  }

  // For the rows from `top` on.
  Sum sum_from(const Slab& slab, Index top) const {
    Sum sum{terms_ * slab.ks.size(), !slab.is_first};
    if (!product_.a.is_dense() && !product_.a.is_mirrored()) sum.skew = top - slab.ks.begin;
    return sum;
  }

  void send_left(const Slab& slab, Range panel) {
    const Packed to = slab.left.packed.from(-slab.rows.begin, -slab.ks.begin);
    Matrix<const T> a = product_.a;
    // Above the diagonal, a panel and those before it hold the mirror images that complete it.
    if (a.is_mirrored() && a.is_lower())
      a = a.transposed().conjugated_if(a.structure == Structure::hermitian);
    const bool holds_its_mirror = a.is_mirrored() && slab.rows == slab.ks;
    packer_.pack(a, panel, slab.ks, alpha_[0].on_a, to, terms_ == 1, holds_its_mirror);
    if (a.is_mirrored() && !holds_its_mirror)
      packer_.pack(a.unstored_half(), panel, slab.ks, alpha_[0].on_a, to, true);
    if (terms_ == 2)
      packer_.pack(product_.a2, panel, slab.ks, alpha_[1].on_a, to.from(0, slab.ks.size()), true);
    packer_.prepare(multiplier_, slab.left.from(panel.begin - slab.rows.begin), panel.size(),
                    sum_from(slab, panel.begin));
  }

  void send_right(const Slab& slab, Range panel) {
    const Packed to = slab.right.packed.from(-slab.cols.begin, -slab.ks.begin);
    packer_.pack(product_.b.transposed(), panel, slab.ks, alpha_[0].rest * alpha_[0].on_b, to,
                 terms_ == 1);
    if (terms_ == 2) {
      packer_.pack(product_.b2.transposed(), panel, slab.ks, alpha_[1].rest * alpha_[1].on_b,
                   to.from(0, slab.ks.size()), true);
    }
    packer_.prepare(multiplier_, slab.right.from(panel.begin - slab.cols.begin), panel.size(),
                    {terms_ * slab.ks.size()});
  }

  // An arm goes in pieces, so that its first part is on the way back while the rest is multiplied.
  void record_arm(Slab& slab, Range rows, Range cols) {
    if (rows.empty() || cols.empty()) return;
    if (blocking_.is_in_place) return record_piece(slab, rows, cols);
    const Index elements = std::max(job_.tuning().piece_kib * 1024 / 8 / parts(type_of<T>),
                                    slab.rows.size() * slab.cols.size() / 32);
    const Index across = std::min(rows.size(), cols.size());
    const Index length =
        std::max(round_down(elements / across, multiplier_.grain()), blocking_.panel);
    for_each_piece(cols, length, [&](Range js) {
      for_each_piece(rows, length, [&](Range is) {
        if (!product_.c.stored_rows(js).within(is).empty()) record_piece(slab, is, js);
      });
    });
  }

  // Every slab of a block has the same pieces, so each finds its sums in the same place and lane.
  void record_piece(Slab& slab, Range rows, Range cols) {
    const Resident<T> result = image_of(product_.c.block(rows, cols), slab.next_result);
    slab.next_result.offset += rows.size() * cols.size();
    const Lane lane = compute_lane(blocks_done_ + slab.pieces++);
    Mark done = packer_.packed() | result_free_;
    const Launcher launch = [&](device::Launch step) {
      done =
          job_.scheduler().launch(blocking_.is_in_place ? pack_lane : lane, std::move(step), done);
    };

    const Operand a = slab.left.from(rows.begin - slab.rows.begin);
    const Operand b = slab.right.from(cols.begin - slab.cols.begin);
    const Sum sum = sum_from(slab, rows.begin);
    const Index scratch = Index{Blocking::scratches} + lane - first_compute_lane;
    multiplier_.multiply(a, b, result, sum, {buffers_[scratch], blocking_.buffer_sizes[scratch]},
                         launch);
    if (sum.skew) launch(multiplier_.packing().multiply_edge(a.packed, b.packed, result, sum));
    operands_read_[slabs_done_ % 2] |= done;
    if (slab.is_last) {
      if (alpha_[0].on_sum != 1) launch(scaling(job_, alpha_[0].on_sum, dense(result)));
      results_read_[blocks_done_ % 2] |=
          download(job_, result, write_, product_.c, rows, cols, done);
    }
  }

  Job& job_;
  const Multiplier& multiplier_;
  const Product<T>& product_;
  Merge<T> write_;
  std::array<AlphaSplit<T>, 2> alpha_;
  Index terms_;  // a second term lies behind the first along k
  Blocking blocking_;
  std::vector<device::Memory> buffers_;
  Packer<T> packer_;
  Index slabs_done_ = 0;
  Index blocks_done_ = 0;
  std::array<Mark, 2> operands_read_;
  std::array<Mark, 2> results_read_;
  Mark result_free_;
};

}  // namespace

template <class T>
void multiply(Job& job, const Multiplier& multiplier, const Product<T>& product,
              const Merge<T>& write) {
  fault_in(job.scheduler(), product.c);
  Pipeline<T>(job, multiplier, product, write ? write : adding_to(product.beta)).record();
}

#define INSTANTIATE(T) \
  template void multiply(Job&, const Multiplier&, const Product<T>&, const Merge<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::stream
