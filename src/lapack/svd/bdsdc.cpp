// The matrix splits into blocks where its couplings are negligible, and each block is the root of a
// tree. A node's middle row is taken out, which leaves two halves. The upper one has a column more
// than it has rows, and so has every node that does not end its block. That spare column has a null
// vector on the right, and the left vectors get a spare 1 to match:
//
//     x x . . . .    upper half
//     . x x . . .
//     . . x x . .    middle row
//     . . . x x .    lower half
//     . . . . x x
//
// A node keeps its vectors in its own rows and the first columns of a matrix, which has all left
// vectors above all right ones. Two such matrices take turns, for even and odd depths.
//
// All leaves share one launch, and the merges of a depth share theirs. A merge's vectors are formed
// in full, deflated ones included, so the host knows the shapes of the products without a wait.
#include "lapack/svd/bdsdc.h"

#include <bit>
#include <cmath>

#include "lapack/eigen/tridiagonal.h"

namespace ferryblas::lapack {
namespace {

// Up to this size, a gemm for each half of each node would take longer to launch than to run.
constexpr Index largest_plain_merge = 256;

// As lapack/svd/node.cl has it. The indices count columns, and the lower half begins at `middle`.
struct Node {
  std::int32_t begin, middle, end, has_spare, depth;

  Index size() const { return end - begin; }
};

using Nodes = std::vector<Node>;

struct Forest {
  std::vector<Range> blocks;
  Nodes leaves;
  std::vector<Nodes> merges;       // by depth
  std::array<Index, 2> widest{0};  // of the nodes at even and odd depths

  // LAPACK's lasdt gives all leaves of a block one depth.
  void add_block(Range block) {
    blocks.push_back(block);
    const auto levels = static_cast<std::size_t>(block.size() / (largest_svd_leaf + 1));
    add_node(block.begin, block.end, 0, 0, static_cast<std::int32_t>(std::bit_width(levels)));
  }

 private:
  void add_node(std::int32_t begin, std::int32_t end, std::int32_t has_spare, std::int32_t depth,
                std::int32_t leaf_depth) {
    const Node node{begin, begin + (end - has_spare - begin) / 2 + 1, end, has_spare, depth};
    widest[depth % 2] = std::max(widest[depth % 2], node.size());
    if (depth == leaf_depth) return leaves.push_back(node);
    if (std::ssize(merges) == depth) merges.emplace_back();
    merges[depth].push_back(node);
    add_node(begin, node.middle, 1, depth + 1, leaf_depth);
    add_node(node.middle, end, has_spare, depth + 1, leaf_depth);
  }
};

// Splits the matrix where LAPACK does, and like it raises a negligible diagonal element to that
// bound, which keeps each merge's numbers well inside the range.
template <class R>
Forest split_into_blocks(std::vector<R>& b) {
  const Index n = (std::ssize(b) + 1) / 2;
  Forest forest;
  Index begin = 0;
  if (n > largest_svd_leaf) {
    const R norm = std::abs(std::ranges::max(b, {}, [](R x) { return std::abs(x); }));
    const R negligible = R{0.45} * std::numeric_limits<R>::epsilon() * norm;
    for (Index i = 0; i < n; ++i) {
      b[2 * i] = std::copysign(std::max(std::abs(b[2 * i]), negligible), b[2 * i]);
      if (i + 1 < n && std::abs(b[2 * i + 1]) <= negligible) {
        forest.add_block({std::exchange(begin, i + 1), i + 1});
      }
    }
  }
  forest.add_block({begin, n});
  return forest;
}

DeviceMatrix<std::int32_t> upload_nodes(Job& job, const Nodes& nodes) {
  std::vector<std::int32_t> fields;
  for (const Node& node : nodes) {
    fields.insert(fields.end(), {node.begin, node.middle, node.end, node.has_spare, node.depth});
  }
  return job.upload(std::move(fields));
}

template <class R>
device::GroupKernel rotation_kernel(Job& job, std::string_view name) {
  return job.kernel<R>({"node", "qr_iteration"}, name, 32,
                       "-DLEAF=" + std::to_string(largest_svd_leaf));
}

template <class R>
device::GroupKernel merge_kernel(Job& job, std::string_view name) {
  return job.kernel<R>({"group", "secular", "node", "merge"}, name, 64);
}

// What the merges work in.
template <class R>
class Merges {
 public:
  Merges(Job& job, const Resident<R>& b, Index widest)
      : job_(job),
        b_(b),
        n_((b.rows + 1) / 2),
        reals_(job.allocate<R>(n_, real_arrays)),
        integers_(job.allocate<std::int32_t>(n_, integer_arrays)),
        x_(job.allocate<R>(2 * n_, widest)) {}

  // Each node has its values in its own rows.
  Resident<R> values() const { return reals_.col_block({0, 1}); }

  void merge(const Nodes& nodes, const Resident<R>& halves, const Resident<R>& merged) {
    const auto list = upload_nodes(job_, nodes);
    const Index widest = std::ranges::max(nodes, {}, &Node::size).size();
    const auto with_groups = [&](std::string_view name, Index groups, const auto&... arguments) {
      job_.launch(merge_kernel<R>(job_, name), {groups, std::ssize(nodes)}, list, reals_, integers_,
                  arguments...);
    };
    const auto with_items = [&](std::string_view name, Index items, const auto&... arguments) {
      with_groups(name, ceil_div(items, merge_kernel<R>(job_, name).group), arguments...);
    };
    with_items("sort_halves", widest, b_, halves.row_block({n_, 2 * n_}));
    with_items("deflate", 1, b_);
    with_groups("find_roots", widest);
    with_groups("correct_weights", widest);
    with_groups("form_vectors", widest, x_);

    std::int32_t widest_plain = 0;
    for (const Node& node : nodes) {
      if (node.size() > largest_plain_merge || nodes.size() == 1) {
        multiply(node, halves, merged);
      } else {
        widest_plain = std::max(widest_plain, node.end - node.begin);
      }
    }
    with_items("multiply_halves", Index{2} * widest_plain * widest_plain, widest_plain, halves, x_,
               merged);
  }

 private:
  // The columns that Merge in lapack/svd/merge.cl takes.
  static constexpr Index real_arrays = 11;
  static constexpr Index integer_arrays = 4;

  // merged = diag(halves) x
  void multiply(const Node& node, const Resident<R>& halves, const Resident<R>& merged) {
    for (const Range half : {Range{node.begin, node.middle}, Range{node.middle, node.end}}) {
      for (const Range rows : {half, half.shifted(n_)}) {
        const Range cols{0, node.size()};
        gemm<R>(job_, 1, halves.block(rows, {0, rows.size()}), x_.block(rows, cols), 0,
                merged.block(rows, cols));
      }
    }
  }

  Job& job_;
  Resident<R> b_;
  Index n_;
  DeviceMatrix<R> reals_;
  DeviceMatrix<std::int32_t> integers_;
  DeviceMatrix<R> x_;  // each node's vectors, in those of its halves
};

// The places of the values from the largest down, each followed by the ends of its block. Equal
// values, such as a diagonal matrix may have, come out as from LAPACK's selection sort.
template <class R>
std::vector<std::int32_t> descending_sources(std::vector<R> values,
                                             const std::vector<Range>& blocks) {
  for (R& value : values) value = -value;
  std::vector<std::int32_t> sources;
  for (const Index place : sort_by_selection(values)) {
    const Range block = *std::ranges::upper_bound(blocks, place, {}, &Range::end);
    for (const Index field : {place, block.begin, block.end}) sources.push_back(field);
  }
  return sources;
}

template <class R>
void solve_upper(Job& job, std::vector<R> elements, const Resident<R>& u, const Resident<R>& v) {
  const Forest forest = split_into_blocks(elements);
  const Index n = forest.blocks.back().end;
  const auto b = job.upload(std::move(elements));
  const std::array vectors{job.allocate<R>(2 * n, forest.widest[0]),
                           job.allocate<R>(2 * n, forest.widest[1])};
  Merges<R> merges(job, b, forest.widest[0]);

  const auto solve = rotation_kernel<R>(job, "solve_leaves");
  job.launch(solve, {std::ssize(forest.leaves), ceil_div(largest_svd_leaf + 1, solve.group)},
             upload_nodes(job, forest.leaves), b, merges.values(), vectors[0], vectors[1]);
  for (Index depth = std::ssize(forest.merges) - 1; depth >= 0; --depth) {
    merges.merge(forest.merges[depth], vectors[1 - depth % 2], vectors[depth % 2]);
  }

  const auto sources = job.upload(descending_sources(job.read(merges.values()), forest.blocks));
  const auto gather = merge_kernel<R>(job, "gather_vectors");
  job.launch(gather, {u.cols, 1}, sources, vectors[0].row_block({0, n}), u);
  job.launch(gather, {v.cols, 1}, sources, vectors[0].row_block({n, 2 * n}), v);
}

}  // namespace

template <class R>
void bdsdc(Job& job, bool is_lower, const Resident<R>& b, const Resident<R>& u,
           const Resident<R>& v) {
  if (!is_lower || b.rows == 1) return solve_upper(job, job.read(b), u, v);
  const auto rotations = job.allocate<R>(2, b.rows / 2);
  job.launch(rotation_kernel<R>(job, "rotate_to_upper"), {1, 1}, b, rotations);
  solve_upper(job, job.read(b), u, v);
  const auto back = rotation_kernel<R>(job, "rotate_back");
  job.launch(back, {ceil_div(u.cols, back.group), 1}, rotations, u);
}

template void bdsdc(Job&, bool, const Resident<float>&, const Resident<float>&,
                    const Resident<float>&);
template void bdsdc(Job&, bool, const Resident<double>&, const Resident<double>&,
                    const Resident<double>&);

}  // namespace ferryblas::lapack
