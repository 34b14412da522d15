#include "lapack/schur/similarity.h"

namespace ferryblas::lapack {

template <class T>
Diagonals<T>::Diagonals(Job& job, const Resident<T>& h) : order(h.rows) {
  const auto three = job.allocate<T>(order, 3);
  const Range all_but_first{1, order};
  fill(job, 0, 0, three);
  copy(job, diagonal_of(h.row_block(all_but_first)), three.block({0, order - 1}, {0, 1}));
  copy(job, diagonal_of(h), three.col_block({1, 2}));
  copy(job, diagonal_of(h.col_block(all_but_first)), three.block({0, order - 1}, {2, 3}));
  elements = job.read(three);
}

template <class T>
Window<Widest<T>> Similarity<T>::read(Range rows) const {
  const auto square = job.allocate<T>(rows.size(), rows.size());
  copy(job, h.block(rows, rows), square);
  const std::vector<T> elements = job.read(square);
  job.finish();  // which frees what earlier windows have uploaded
  return {rows.size(), {elements.begin(), elements.end()}, precision()};
}

template <class T>
void Similarity<T>::write(const Window<Widest<T>>& window, Range rows, Range block) const {
  const Index n = rows.size();
  const auto both = job.upload(std::vector<T>(window.elements().begin(), window.elements().end()));
  const Resident<T> t{both.data, n, n, 1, n}, u{both.data + n * n, n, n, 1, n};
  copy(job, t, h.block(rows, rows));

  const auto& multiplier = resident::multiplier_for(job, type_of<T>, {h.rows, n, n});
  const auto scratch = job.allocate<T>(h.rows, n);
  const auto multiply = [&](const Resident<T>& a, const Resident<T>& factor) {
    const Resident<T> before = scratch.row_block(a.all_rows());
    copy(job, a, before);
    gemm(job, multiplier, 1, before, factor, 0, a);
  };
  multiply(h.block({reach(block).begin, rows.begin}, rows), u);
  multiply(h.block(rows, {rows.end, reach(block).end}).transposed(), u.conjugated_if(true));
  multiply(z.col_block(rows), u);
}

template <class T>
void Similarity<T>::sweep(Range block, const Eigenvalues& shifts) const {
  // As lapack/schur/bulges.cl has them. A square takes at most 32 KiB of local memory, or half
  // of that in single precision on a device that has no more, since rusticl counts it twice.
  const bool is_cramped = job.device().description().local_memory <= Index{32} * 1024;
  const Index bulges = sizeof(T) <= (is_cramped ? 4 : 8) ? 8 : 4;
  const Index steps = 32, square = 3 * bulges + steps + 1;
  const std::string defines =
      "-DBULGES=" + std::to_string(bulges) + " -DSTEPS=" + std::to_string(steps);
  const auto kernel = [&](std::string_view name, Index group) {
    return job.kernel<T>({"group", "reflector", "epsilon", "bulges"}, name, group, defines);
  };
  const auto chase = kernel("chase_chains", 64 * bulges), follow = kernel("follow_chains", 64);

  std::vector<T> triples;
  for (std::size_t i = 0; i + 1 < shifts.size(); i += 2) {
    if constexpr (is_complex<T>) {
      triples.insert(triples.end(), {T(shifts[i]), T(shifts[i + 1]), 0});
    } else {
      triples.insert(triples.end(),
                     {T(shifts[i].real()), T(shifts[i + 1].real()), T(shifts[i].imag())});
    }
  }
  const auto all_shifts = job.upload(std::move(triples));
  const Index chains = ceil_div(all_shifts.rows, 3 * bulges);
  const auto reflectors = job.allocate<T>(3 * bulges * steps, chains);

  const auto narrow = [](Index i) { return static_cast<std::int32_t>(i); };
  const Range lines = reach(block);
  const Resident<T> basis = z.rows > 0 ? z : h.row_block({0, 0});  // a kernel needs some buffer
  for (Index first_corner = block.begin + 2 - 3 * bulges;; first_corner += steps) {
    // Those that have entered the block, and not yet left it.
    const Range moving{ceil_div(std::max<Index>(first_corner + 3 - block.end, 0), square),
                       std::min(ceil_div(first_corner + square - 1 - block.begin, square), chains)};
    if (moving.begin >= chains) return;
    const Index corner = first_corner - moving.begin * square;
    const auto launch = [&](const device::GroupKernel& step, device::Extents groups,
                            const auto&... others) {
      job.launch(step, groups, h, reflectors, narrow(block.begin), narrow(block.end),
                 narrow(corner), others...);
    };
    const auto follow_with = [&](Index count, std::int32_t has_columns) {
      launch(follow, {ceil_div(count, follow.group), moving.size()}, basis, narrow(lines.begin),
             narrow(lines.end), has_columns);
    };
    launch(chase, {moving.size(), 1},
           all_shifts.row_block({3 * bulges * moving.begin, all_shifts.rows}),
           static_cast<Real<T>>(precision().tiny));
    follow_with(lines.end - std::min(first_corner - (moving.end - 2) * square, block.end), 1);
    follow_with(z.rows + std::max(corner, block.begin) - lines.begin, 0);
  }
}

#define INSTANTIATE(T)          \
  template struct Diagonals<T>; \
  template struct Similarity<T>;
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
