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
#include "stream/elementwise.h"
#include "stream/packer.h"

namespace ferryblas::stream {
namespace {

struct Blocking {
  Index rows;
  Index cols;
  Index depth;
  Index panel;
  bool starts_shallow;  // the very first slab has a quarter of the depth
};

// The buffers. Packed operands alternate between two buffers from slab to slab, and results from
// block to block, so that the next can be filled while the last is in use.
enum Buffer : unsigned char {
  left_buffers = 0,
  right_buffers = 2,
  result_buffers = 4,
  landings = 6
};

template <class T>
class Pipeline {
 public:
  Pipeline(Job& job, const Multiplier& multiplier, const Product<T>& product)
      : job_(job),
        multiplier_(multiplier),
        product_(product),
        alpha_(split_alpha(product)),
        terms_(product.has_second_term() ? 2 : 1),
        blocking_(fitted(ideal_blocking())),
        buffers_(job.pool().reserve(buffer_sizes(blocking_))),
        packer_(job, multiplier, std::span(buffers_).subspan(landings)) {}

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
    Packed left = {};
    Packed right = {};
    Place next_result = {};
    Index pieces = 0;
  };

  Index panel_width(Index extent, Index depth) const {
    constexpr Index fewest_bytes = Index{1} << 20;  // or the commands cost more than the transfer
    if (job_.is_in_company()) return round_up(extent, multiplier_.grain());
    const Tuning& tuning = job_.tuning();
    const Index width =
        std::clamp(extent / tuning.panels, tuning.narrowest_panel, tuning.widest_panel);
    return round_up(std::max(width, fewest_bytes / (depth * Index{sizeof(T)})),
                    multiplier_.grain());
  }

  // With memory to spare. Only a deep product is cut, so that its multiplies start early. One that
  // is large every way is bound by them, and a shallow first slab keeps the device busy sooner.
  Blocking ideal_blocking() const {
    constexpr Index longest = Index{1} << 16;  // keeps the kernels' indices within 32 bits
    const Index rows = std::min(product_.c.rows, longest);
    const Index cols = std::min(product_.c.cols, longest);
    const Index k = product_.a.cols;
    const bool starts_shallow =
        product_.a.is_dense() && std::min({rows, cols, k}) > 8 * job_.tuning().widest_panel;
    const Index slabs = ceil_div(k, std::clamp<Index>(2 * std::max(rows, cols), 4096, longest));
    const Index depth = ceil_div(4 * k, 4 * slabs + (starts_shallow ? 1 : 0));
    return {rows, cols, depth, panel_width(std::max(rows, cols), depth), starts_shallow};
  }

  // The sides of a block decide how often a and b cross the link, so the depth gives way first.
  Blocking fitted(Blocking blocking) const {
    const Index grain = multiplier_.grain();
    while (!job_.pool().fits(buffer_sizes(blocking))) {
      Index& longer = blocking.rows > blocking.cols ? blocking.rows : blocking.cols;
      if (longer > grain && blocking.depth <= longer / 4) {
        longer = round_up(ceil_div(longer, 2), grain);
      } else if (blocking.depth > 1) {
        blocking.depth = ceil_div(blocking.depth, 2);
      } else {
        break;
      }
      blocking.panel = std::min(
          blocking.panel, round_up(ceil_div(std::max(blocking.rows, blocking.cols), 4), grain));
    }
    return blocking;
  }

  std::vector<Index> buffer_sizes(const Blocking& blocking) const {
    const auto& [rows, cols, depth, panel, starts_shallow] = blocking;
    const bool many_blocks = rows < product_.c.rows || cols < product_.c.cols;
    const bool many_slabs = many_blocks || depth < product_.a.cols;
    const Index left = multiplier_.packed_bytes(Side::left, rows, terms_ * depth);
    const Index right = multiplier_.packed_bytes(Side::right, cols, terms_ * depth);
    const Index result = rows * cols * Index{sizeof(T)};
    std::vector<Index> sizes = {left,   many_slabs ? left : 0,   right, many_slabs ? right : 0,
                                result, many_blocks ? result : 0};
    const Index landing = std::min(panel, std::max(rows, cols)) * depth * Index{sizeof(T)};
    sizes.resize(landings + Packer<T>::most_landings, landing);
    return sizes;
  }

  void record_slab(Slab slab) {
    const Index turn = slabs_done_ % 2;
    const Index depth = terms_ * slab.ks.size();
    slab.left = multiplier_.packed(buffers_[left_buffers + turn], Side::left, depth);
    slab.right = multiplier_.packed(buffers_[right_buffers + turn], Side::right, depth);
    slab.next_result = {buffers_[result_buffers + blocks_done_ % 2]};
    if (slab.is_first) result_free_ = std::exchange(results_read_[blocks_done_ % 2], {});
    packer_.hold_until(std::exchange(operands_read_[turn], {}));
    packer_.pad(slab.left.from(0, depth), slab.rows.size());
    packer_.pad(slab.right.from(0, depth), slab.cols.size());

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

  void send_left(const Slab& slab, Range panel) {
    const Packed to = slab.left.from(-slab.rows.begin, -slab.ks.begin);
    Matrix<const T> a = product_.a;
    // Above the diagonal, a panel and those before it hold the mirror images that complete it.
    if (a.is_mirrored() && a.is_lower())
      a = a.transposed().conjugated_if(a.structure == Structure::hermitian);
    const bool holds_its_mirror = a.is_mirrored() && slab.rows == slab.ks;
    packer_.pack(a, panel, slab.ks, alpha_[0].on_a, to, holds_its_mirror);
    if (a.is_mirrored() && !holds_its_mirror)
      packer_.pack(a.unstored_half(), panel, slab.ks, alpha_[0].on_a, to);
    if (terms_ == 2)
      packer_.pack(product_.a2, panel, slab.ks, alpha_[1].on_a, to.from(0, slab.ks.size()));
  }

  void send_right(const Slab& slab, Range panel) {
    const Packed to = slab.right.from(-slab.cols.begin, -slab.ks.begin);
    packer_.pack(product_.b.transposed(), panel, slab.ks, alpha_[0].rest * alpha_[0].on_b, to);
    if (terms_ == 2) {
      packer_.pack(product_.b2.transposed(), panel, slab.ks, alpha_[1].rest * alpha_[1].on_b,
                   to.from(0, slab.ks.size()));
    }
  }

  // An arm goes in pieces, so that its first part is on the way back while the rest is multiplied.
  void record_arm(Slab& slab, Range rows, Range cols) {
    if (rows.empty() || cols.empty()) return;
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

    const Packed a = slab.left.from(rows.begin - slab.rows.begin, 0);
    const Packed b = slab.right.from(cols.begin - slab.cols.begin, 0);
    Sum sum{terms_ * slab.ks.size(), !slab.is_first};
    if (!product_.a.is_dense() && !product_.a.is_mirrored()) sum.skew = rows.begin - slab.ks.begin;
    Scheduler& scheduler = job_.scheduler();
    Mark done = scheduler.launch(lane, multiplier_.multiply(a, b, result, sum),
                                 packer_.packed() | result_free_);
    if (sum.skew) done = scheduler.launch(lane, multiplier_.multiply_edge(a, b, result, sum), {});
    operands_read_[slabs_done_ % 2] |= done;
    if (slab.is_last) {
      if (alpha_[0].on_sum != 1)
        done = scheduler.launch(lane, scaling(job_, alpha_[0].on_sum, dense(result)), {});
      results_read_[blocks_done_ % 2] |=
          download(job_, result, product_.beta, product_.c, rows, cols, done);
    }
  }

  Job& job_;
  const Multiplier& multiplier_;
  const Product<T>& product_;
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
void multiply(Job& job, const Multiplier& multiplier, const Product<T>& product) {
  fault_in(job.scheduler(), product.c);
  Pipeline<T>(job, multiplier, product).record();
}

#define INSTANTIATE(T) template void multiply(Job&, const Multiplier&, const Product<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::stream
