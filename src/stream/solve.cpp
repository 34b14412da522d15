// Panels of rows of a and b go up together, from the top. The rows solved so far, kept packed on
// the device, are taken off the new panel in one multiply. The panel is then solved one diagonal
// block at a time and sent back, while the next goes up. A wide b goes in blocks of columns.
#include "stream/solve.h"

#include "resident/substitution.h"
#include "stream/packer.h"

namespace ferryblas::stream {
namespace {

using resident::Substitution;

template <class T>
class SolvePipeline {
 public:
  SolvePipeline(Job& job, const Multiplier& multiplier, const Solve<T>& system)
      : job_(job), multiplier_(multiplier), system_(system), order_(system.b.rows) {
    const Tuning& tuning = job.tuning();
    height_ = round_up(std::clamp<Index>(order_ / tuning.panels, 1, tuning.widest_panel),
                       multiplier.packing().diagonal_block());
    width_ = std::min(system.b.cols, round_up(tuning.piece_kib * 1024 / 4 / height_ + 1, 128));
    // A narrow block would leave most of the device idle; a smaller triangle is the better way.
    while (!fits() && width_ > std::max<Index>(order_ / 2, 128)) width_ = round_up(width_ / 2, 128);
  }

  bool fits() const { return order_ <= longest && job_.pool().fits(buffer_sizes()); }

  void record() {
    const std::vector<device::Memory> buffers = job_.pool().reserve(buffer_sizes());
    Packer<T> packer(job_, multiplier_.packing(), std::span(buffers).subspan(landings));
    const Packed a = multiplier_.packing().packed(buffers[triangle_buffer], Side::left, order_);
    const bool is_unit = system_.a.structure == Structure::unit;
    std::array<Mark, 2> sent_back;

    for_each_piece(system_.b.all_cols(), width_, [&](Range cols) {
      const Index turn = cols.begin / width_ % 2;
      const Packed x = multiplier_.packing().packed(buffers[x_buffers + turn], Side::right, order_);
      const Mark buffers_free = sent_back[turn];
      for_each_piece({0, order_}, height_, [&](Range rows) {
        if (cols.begin == 0) packer.pack(system_.a, rows, {0, rows.end}, T{1}, a);
        const Matrix<const T> panel = system_.b.block(rows, cols);
        const Resident<T> b =
            image_of(panel, {buffers[b_buffers + turn], rows.begin * cols.size()});
        Mark last = upload(job_, panel, b, buffers_free) | packer.packed();
        const auto launch = [&](device::Launch step) {
          last = job_.scheduler().launch(compute_lane(turn), std::move(step), last);
        };
        const auto for_updates =
            std::span(buffers).subspan(update_buffers + 3 * turn).template first<3>();
        Substitution(multiplier_, a, is_unit, x, for_updates, launch)
            .solve(b, rows.begin, system_.alpha);
        sent_back[turn] = download(job_, b, T{0}, system_.b, rows, cols, last);
      });
    });
  }

 private:
  // The buffers. Blocks of columns alternate between two sets of them.
  enum Buffer : unsigned char {
    triangle_buffer = 0,
    b_buffers = 1,
    x_buffers = 3,
    update_buffers = 5,
    landings = 11
  };

  static constexpr Index longest = Index{1} << 16;  // keeps the kernels' indices within 32 bits

  std::vector<Index> buffer_sizes() const {
    const Index b = order_ * width_ * Index{sizeof(T)};
    const Index x = multiplier_.packing().packed_bytes(Side::right, width_, order_);
    const bool many_blocks = width_ < system_.b.cols;
    std::vector<Index> sizes = {multiplier_.packing().packed_bytes(Side::left, order_, order_), b,
                                many_blocks ? b : 0, x, many_blocks ? x : 0};
    const Substitution::Sizes updates =
        Substitution::sizes(multiplier_, order_, std::min(height_, order_), width_);
    for (int turn = 0; turn < (many_blocks ? 2 : 1); ++turn)
      sizes.insert(sizes.end(), updates.begin(), updates.end());
    sizes.resize(landings);
    sizes.resize(landings + std::min(ceil_div(order_, height_), most_landings),
                 std::min(height_, order_) * order_ * Index{sizeof(T)});
    return sizes;
  }

  Job& job_;
  const Multiplier& multiplier_;
  const Solve<T>& system_;
  Index order_;
  Index height_;  // of a panel
  Index width_;   // of a block of columns
};

}  // namespace

template <class T>
Index solve(Job& job, const Multiplier& multiplier, const Solve<T>& system) {
  const Index block = multiplier.packing().diagonal_block();
  SolvePipeline<T> pipeline(job, multiplier, system);
  if (system.b.rows > block && !pipeline.fits()) return round_up(system.b.rows / 2, block);
  pipeline.record();
  return 0;
}

#define INSTANTIATE(T) template Index solve(Job&, const Multiplier&, const Solve<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::stream
