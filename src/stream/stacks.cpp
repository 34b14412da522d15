// A stack is as many products of a group as fill a transfer. Its operands are packed side by side
// along k, where each layer of one multiply finds its own.
#include "stream/stacks.h"

#include "runtime/copy.h"
#include "stream/alpha.h"

namespace ferryblas::stream {
namespace {

template <class T>
class Stacker {
 public:
  Stacker(Job& job, const Multiplier& multiplier)
      : job_(job),
        multiplier_(multiplier),
        stack_bytes_(std::min({job.chunk_bytes(), job.pool().largest_buffer() / packed_growth,
                               job.pool().budget() / (turns * (3 + 2 * packed_growth) + 1)})) {
    std::vector<Index> sizes;
    for (Index turn = 0; turn < turns; ++turn) {
      sizes.insert(sizes.end(), 3, stack_bytes_);
      sizes.insert(sizes.end(), 2, packed_growth * stack_bytes_);
    }
    buffers_ = job.pool().reserve(sizes);
  }

  void record(Group<T>& group) {
    const Index layers = layers_in_a_stack(group.pattern);
    if (layers == 0 || is_extreme(group.pattern.alpha)) return;
    for_each_piece(Range{group.members}, layers, [&](Range stack) { record(group, stack); });
  }

 private:
  static constexpr Index turns = 4;          // of stacks that are under way at once
  static constexpr Index packed_growth = 4;  // packing may widen and double a complex operand
  enum Buffer : unsigned char { a_image, b_image, c_image, left, right, buffers_in_a_turn };

  Index layers_in_a_stack(const Product<T>& p) const {
    constexpr Index most_in_a_launch = 16384;
    const auto [m, n, k] = std::tuple(p.c.rows, p.c.cols, p.a.cols);
    const Index packed = std::max(multiplier_.packed_bytes(Side::left, m, k),
                                  multiplier_.packed_bytes(Side::right, n, k));
    return std::min({stack_bytes_ / (std::max({m * k, k * n, m * n}) * Index{sizeof(T)}),
                     packed_growth * stack_bytes_ / packed, most_in_a_launch});
  }

  // `copy` gets each matrix of the stack in the order of its memory, and its part of the range.
  template <class Element, class CopyElements>
  static Chunk chunk_of(const Resident<T>& image, Matrix<Element> pattern,
                        Addresses<Element> addresses, Range stack, CopyElements copy) {
    constexpr Index size = sizeof(T);
    const Index each = pattern.rows * pattern.cols;
    if (image.row_stride != 1) pattern = pattern.transposed();
    return {{image.data.buffer, {0, stack.size() * each * size}, 1, stack.size() * each * size},
            [=](std::byte* pinned, Range bytes) {
              const Range elements{bytes.begin / size, bytes.end / size};
              Matrix<Element> matrix = pattern;
              for (Index layer = elements.begin / each; layer * each < elements.end; ++layer) {
                matrix.data = addresses[stack.begin + layer];
                copy(matrix, reinterpret_cast<T*>(pinned) + layer * each,
                     elements.shifted(-layer * each).within({0, each}));
              }
            }};
  }

  void record(Group<T>& group, Range stack) {
    const Index turn = stacks_done_++ % turns;
    const device::Memory* buffers = &buffers_[turn * buffers_in_a_turn];
    const Product<T>& p = group.pattern;
    const Index depth = multiplier_.in_whole_slices(p.a.cols);
    const Lane lane = compute_lane(turn);
    Scheduler& scheduler = job_.scheduler();

    const auto send = [&](const Matrix<const T>& pattern, Addresses<const T> addresses, T factor,
                          Buffer landing, Side side) {
      const Resident<T> image = image_of(pattern, {buffers[landing]});
      const Mark landed = scheduler.upload(
          chunk_of(image, pattern, addresses, stack, gather_with<T>(job_.stores())),
          multiplied_[turn]);
      const Packed packed = multiplier_.packed(buffers[side == Side::left ? left : right], side,
                                               stack.size() * depth);
      scheduler.launch(lane, multiplier_.pack_layers(image, factor, packed, stack.size()), landed);
      return packed;
    };
    const Packed a = send(p.a, group.a, 1, a_image, Side::left);
    const Packed b = send(p.b.transposed(), group.b, p.alpha, b_image, Side::right);
    const Resident<T> c = image_of(p.c, {buffers[c_image]});
    multiplied_[turn] = scheduler.launch(lane, multiplier_.multiply(a, b, c, {depth}, stack.size()),
                                         downloaded_[turn]);

    const auto add = [beta = p.beta](const Matrix<T>& to, const T* pinned, Range elements) {
      merge(pinned, beta, to, elements);
    };
    downloaded_[turn] = scheduler.download(chunk_of(c, p.c, group.c, stack, add), multiplied_[turn],
                                           [&group, stack] { group.members.begin = stack.end; });
  }

  Job& job_;
  const Multiplier& multiplier_;
  Index stack_bytes_;  // of one operand
  std::vector<device::Memory> buffers_;
  Index stacks_done_ = 0;
  std::array<Mark, turns> multiplied_;
  std::array<Mark, turns> downloaded_;
};

}  // namespace

template <class T>
void multiply_in_stacks(Job& job, const Multiplier& multiplier, Batch<T>& batch) {
  Stacker<T> stacker(job, multiplier);
  for (Group<T>& group : batch.groups) stacker.record(group);
}

#define INSTANTIATE(T) template void multiply_in_stacks(Job&, const Multiplier&, Batch<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::stream
