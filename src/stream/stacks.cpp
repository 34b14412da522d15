// A stack is as many products of a group as fill a transfer. Its operands are packed side by side
// along k, where each layer of one multiply finds its own.
#include "stream/stacks.h"

#include "runtime/copy.h"
#include "runtime/fresh_pages.h"
#include "stream/alpha.h"
#include "stream/blocking.h"

namespace ferryblas::stream {
namespace {

template <class T>
class Stacker {
 public:
  Stacker(Job& job, const Multiplier& multiplier)
      : job_(job),
        multiplier_(multiplier),
        growth_(multiplier.scratch_bytes(1, 1, 1) > 0 ? 8 : 0),
        stack_bytes_(std::min(
            {job.chunk_bytes(), job.pool().largest_buffer() / std::max(packed_growth, growth_),
             job.pool().budget() / (turns * (3 + 2 * packed_growth + 3 * growth_) + 1)})) {
    std::vector<Index> sizes;
    for (Index turn = 0; turn < turns; ++turn) {
      sizes.insert(sizes.end(), 3, stack_bytes_);
      sizes.insert(sizes.end(), 2, packed_growth * stack_bytes_);
      sizes.insert(sizes.end(), 3, growth_ * stack_bytes_);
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
  enum Buffer : unsigned char {
    a_image,
    b_image,
    c_image,
    left,
    right,
    prepared_left,
    prepared_right,
    scratch,
    buffers_in_a_turn
  };

  // A product that its own pipeline would cut along k is left to that, so that its bits are the
  // same whatever room there is for stacks.
  Index layers_in_a_stack(const Product<T>& p) const {
    constexpr Index most_in_a_launch = 16384;
    const auto [m, n, k] = std::tuple(p.c.rows, p.c.cols, p.a.cols);
    if (k > std::min(deepest_uncut, multiplier_.deepest())) return 0;
    const Packing& packing = multiplier_.packing();
    const Sum sum{packing.in_whole_slices(k)};
    const Index packed =
        std::max(packing.packed_bytes(Side::left, m, k), packing.packed_bytes(Side::right, n, k));
    const Index besides = std::max({multiplier_.prepared_bytes(Side::left, m, sum),
                                    multiplier_.prepared_bytes(Side::right, n, sum),
                                    multiplier_.scratch_bytes(m, n, 1)});
    return std::min({stack_bytes_ / (std::max({m * k, k * n, m * n}) * Index{sizeof(T)}),
                     packed_growth * stack_bytes_ / packed,
                     besides > 0 ? growth_ * stack_bytes_ / besides : most_in_a_launch,
                     most_in_a_launch});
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
    const Packing& packing = multiplier_.packing();
    const Sum sum{.depth = packing.in_whole_slices(p.a.cols), .layers = stack.size()};
    Scheduler& scheduler = job_.scheduler();
    const Mark landings_free = multiplied_[turn];
    Mark& last = multiplied_[turn];
    const Launcher launch = [&](device::Launch step) {
      last = scheduler.launch(compute_lane(turn), std::move(step), last);
    };

    const auto send = [&](const Matrix<const T>& pattern, Addresses<const T> addresses, T factor,
                          Side side) {
      const int which = side == Side::left ? 0 : 1;
      const Resident<T> image = image_of(pattern, {buffers[a_image + which]});
      last |= scheduler.upload(
          chunk_of(image, pattern, addresses, stack, gather_with<T>(job_.stores())), landings_free);
      const Operand operand{packing.packed(buffers[left + which], side, sum.layers * sum.depth),
                            buffers[prepared_left + which]};
      launch(packing.pack_layers(image, factor, operand.packed, sum.layers));
      multiplier_.prepare(operand, pattern.rows, sum, launch);
      return operand;
    };
    const Operand a = send(p.a, group.a, 1, Side::left);
    const Operand b = send(p.b.transposed(), group.b, p.alpha, Side::right);
    const Resident<T> c = image_of(p.c, {buffers[c_image]});
    last |= downloaded_[turn];
    multiplier_.multiply(a, b, c, sum, {buffers[scratch], growth_ * stack_bytes_}, launch);

    downloaded_[turn] =
        scheduler.download(chunk_of(c, p.c, group.c, stack, adding_to(p.beta)), multiplied_[turn],
                           [&group, stack] { group.members.begin = stack.end; });
  }

  Job& job_;
  const Multiplier& multiplier_;
  Index growth_;  // from a stack to the memory that the multiplier needs besides, if it needs any
  Index stack_bytes_;  // of one operand
  std::vector<device::Memory> buffers_;
  Index stacks_done_ = 0;
  std::array<Mark, turns> multiplied_;
  std::array<Mark, turns> downloaded_;
};

}  // namespace

template <class T>
void multiply_in_stacks(Job& job, const Multiplier& multiplier, Batch<T>& batch) {
  for (const Group<T>& group : batch.groups) {
    if (group.c.list != nullptr) continue;
    fault_in(job.scheduler(),
             Stack<T>{group[group.members.begin].c, group.c.stride, group.members.size()});
  }
  Stacker<T> stacker(job, multiplier);
  for (Group<T>& group : batch.groups) stacker.record(group);
}

#define INSTANTIATE(T) template void multiply_in_stacks(Job&, const Multiplier&, Batch<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::stream
