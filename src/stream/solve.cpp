// Panels of rows of a and b go up together, from the top. The rows solved so far, kept packed on
// the device, are taken off the new panel in one multiply. The panel is then solved one diagonal
// block at a time and sent back, while the next goes up. A wide b goes in blocks of columns.
#include "stream/solve.h"

#include "stream/packer.h"

namespace ferryblas::stream {
namespace {

// The workspace. Blocks of columns alternate between two pairs of buffers.
enum Buffer : unsigned char { triangle_buffer = 0, b_buffers = 1, x_buffers = 3, landings = 5 };

template <class T>
class Substitution {
 public:
  Substitution(Trip& trip, const Multiplier& multiplier, const Solve<T>& system)
      : trip_(trip), multiplier_(multiplier), system_(system), order_(system.b.rows) {
    const Tuning& tuning = trip.tuning();
    height_ = round_up(std::clamp<Index>(order_ / tuning.panels, 1, tuning.widest_panel),
                       multiplier.diagonal_block());
    width_ = std::min(system.b.cols, round_up(tuning.piece_kib * 1024 / 4 / height_ + 1, 128));
    // A narrow block would leave most of the device idle; a smaller triangle is the better way.
    while (!fits() && width_ > std::max<Index>(order_ / 2, 128)) width_ = ceil_div(width_, 2);
  }

  bool fits() const { return order_ <= longest && trip_.workspace().fits(buffer_sizes()); }

  void record() {
    const std::vector<cl_mem> buffers = trip_.workspace().reserve(buffer_sizes());
    Packer<T> packer(trip_, multiplier_, std::span(buffers).subspan(landings));
    const Packed a = multiplier_.packed(buffers[triangle_buffer], Side::left, order_);
    std::array<Mark, 2> sent_back;

    for_each_piece(system_.b.all_cols(), width_, [&](Range cols) {
      const Index turn = cols.begin / width_ % 2;
      const Packed x = multiplier_.packed(buffers[x_buffers + turn], Side::right, order_);
      const Mark buffers_free = sent_back[turn];
      for_each_piece({0, order_}, height_, [&](Range rows) {
        if (cols.begin == 0) packer.pack(system_.a, rows, {0, rows.end}, T{1}, a);
        const Matrix<const T> panel = system_.b.block(rows, cols);
        const Resident<T> b =
            image_of(panel, {buffers[b_buffers + turn], rows.begin * cols.size()});
        const Mark arrived = upload(trip_, panel, b, buffers_free) | packer.packed();
        const Mark solved = solve_panel(compute_lane(turn), a, x, b, rows.begin, arrived);
        sent_back[turn] = download(trip_, b, T{0}, system_.b, rows, cols, solved);
      });
    });
  }

 private:
  static constexpr Index longest = Index{1} << 16;  // keeps the kernels' indices within 32 bits

  std::vector<Index> buffer_sizes() const {
    const Index b = order_ * width_ * Index{sizeof(T)};
    const Index x = multiplier_.packed_bytes(Side::right, width_, order_);
    const bool many_blocks = width_ < system_.b.cols;
    std::vector<Index> sizes = {multiplier_.packed_bytes(Side::left, order_, order_), b,
                                many_blocks ? b : 0, x, many_blocks ? x : 0};
    sizes.resize(landings + std::min(ceil_div(order_, height_), Packer<T>::most_landings),
                 std::min(height_, order_) * order_ * Index{sizeof(T)});
    return sizes;
  }

  // `b` holds the rows from `top` on.
  Mark solve_panel(Lane lane, const Packed& a, const Packed& x, const Resident<T>& b, Index top,
                   Mark last) {
    const auto take_off = [&](Range solved, Range rows) {
      if (solved.empty() || rows.empty()) return;
      last = trip_.ferry().launch(
          lane,
          multiplier_.multiply(a.from(top + rows.begin, solved.begin), x.from(0, solved.begin),
                               b.row_block(rows), {solved.size(), true}),
          last);
    };
    const bool is_unit = system_.a.structure == Structure::unit;
    take_off({0, top}, b.all_rows());
    for_each_piece(b.all_rows(), multiplier_.diagonal_block(), [&](Range rows) {
      const Index k = top + rows.begin;
      last = trip_.ferry().launch(
          lane,
          multiplier_.solve(a.from(k, k), is_unit, x.from(0, k), b.row_block(rows), system_.alpha),
          last);
      take_off(rows.shifted(top), {rows.end, b.rows});
    });
    return last;
  }

  Trip& trip_;
  const Multiplier& multiplier_;
  const Solve<T>& system_;
  Index order_;
  Index height_;  // of a panel
  Index width_;   // of a block of columns
};

}  // namespace

template <class T>
Index solve(Trip& trip, const Multiplier& multiplier, const Solve<T>& system) {
  const Index block = multiplier.diagonal_block();
  Substitution<T> substitution(trip, multiplier, system);
  if (system.b.rows > block && !substitution.fits()) return round_up(system.b.rows / 2, block);
  substitution.record();
  return 0;
}

#define INSTANTIATE(T) template Index solve(Trip&, const Multiplier&, const Solve<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)

}  // namespace ferryblas::stream
