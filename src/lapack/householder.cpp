#include "lapack/householder.h"

#include <cassert>

#include "resident/blas.h"

namespace ferryblas::lapack {
namespace {

using namespace resident;

constexpr Index narrowest_block = 32;
constexpr Index widest_block = 512;

// A GPU's products reach their full speed only with wide blocks, but a block's triangular factor
// should cost less than applying it to so many columns.
Index block_width(Job& job, Index columns) {
  if (!job.device().description().is_gpu) return narrowest_block;
  return std::clamp<Index>(round_down(columns / 8, 128), 128, widest_block);
}

// A panel is updated once for each of its columns, so it should stay in the cache.
Index panel_width(Job& job, Index column_bytes) {
  constexpr Index cache_bytes = Index{32} << 20;
  const Index fitting = round_down(cache_bytes / column_bytes, narrowest_block);
  return std::clamp(fitting, narrowest_block, block_width(job, 0));
}

// Two steps take one work-group 5 updates, where two launches take 2. On a short column the launch
// costs more than that.
std::int32_t steps_in_a_launch(Index column_bytes) { return column_bytes <= 32768 ? 2 : 1; }

template <class T>
device::GroupKernel householder_kernel(Job& job, std::string_view name) {
  const std::string batch = job.device().description().is_gpu ? "8" : "2";
  return job.kernel<T>({"group", "reflector", "householder"}, name, 512,
                       "-DBATCH=" + batch + " -DWIDEST=" + std::to_string(widest_block));
}

// Finds the V and T for which Q = I - V T V^H.
template <class T>
void form_block(Job& job, const Resident<T>& reflectors, const Resident<T>& tau,
                const Resident<T>& v, const Resident<T>& t) {
  const auto parts = job.allocate<T>(v.rows, 2 * v.cols);
  const auto gram = job.allocate<T>(parts.cols, parts.cols);
  const auto split = householder_kernel<T>(job, "split_vectors");
  job.launch(split, {ceil_div(v.rows, split.group), v.cols}, reflectors, v, parts);
  gemm(job, 1, adjoint(parts), parts, 0, gram);
  job.launch(householder_kernel<T>(job, "triangular_factor"), {t.rows, 1}, gram, tau, t);
}

// c = Q c or Q^H c, for the Q of the reflectors `js` alone.
template <class T>
void apply_block(Job& job, const Resident<T>& reflectors, const Resident<T>& tau, Range js,
                 bool is_adjoint, const Resident<T>& c) {
  assert(reflectors.rows == c.rows && js.end <= c.rows && js.size() <= widest_block);
  if (c.empty()) return;
  const Range rows{js.begin, c.rows};
  const Index width = js.size();

  const auto v = job.allocate<T>(rows.size(), width), t = job.allocate<T>(width, width);
  form_block<T>(job, reflectors.block(rows, js), tau.row_block(js), v, t);

  // The error of a long sum is spread over the block's width, so a wide block sums in parts.
  const auto vc = job.allocate<T>(width, c.cols), tvc = job.allocate<T>(width, c.cols);
  for (Range is : pieces(v.rows, round_up(ceil_div(v.rows, ceil_div(width, 64)), 64))) {
    const Resident<T> part = is.begin == 0 ? vc : tvc;
    gemm(job, 1, adjoint(v.row_block(is)), c.row_block(is.shifted(rows.begin)), 0, part);
    if (is.begin > 0) add(job, 1, part, 1, vc);
  }
  gemm(job, 1, is_adjoint ? adjoint(t) : dense(t), vc, 0, tvc);
  gemm(job, -1, v, tvc, 1, c.row_block(rows));
}

std::vector<Range> blocks_backwards(Job& job, Index count, Index columns) {
  const std::vector<Range> blocks = pieces(count, block_width(job, columns));
  return {blocks.rbegin(), blocks.rend()};
}

}  // namespace

template <class T>
void geqrf(Job& job, const Resident<T>& a, const Resident<T>& tau) {
  assert((a.row_stride == 1 || a.rows == 1) && !a.conjugated &&
         tau.rows == std::min(a.rows, a.cols));
  const auto step = householder_kernel<T>(job, "qr_steps");
  for (Range js : pieces(tau.rows, panel_width(job, a.rows * Index{sizeof(T)}))) {
    const Resident<T> panel = a.block({js.begin, a.rows}, js);
    const std::int32_t width = panel.cols, steps = steps_in_a_launch(panel.rows * Index{sizeof(T)});
    for (std::int32_t begin = 0; begin < width; begin += steps) {
      const std::int32_t end = std::min(begin + steps, width);
      job.launch(step, {1 + width - end, 1}, panel, tau.row_block(js), std::max(begin - steps, 0),
                 begin, end);
    }
    apply_block(job, a, tau, js, true, a.col_block({js.end, a.cols}));
  }
}

template <class T>
void apply_q(Job& job, const Resident<T>& v, const Resident<T>& tau, const Resident<T>& c) {
  for (Range js : blocks_backwards(job, tau.rows, c.cols)) apply_block(job, v, tau, js, false, c);
}

template <class T>
void apply_q_adjoint(Job& job, const Resident<T>& v, const Resident<T>& tau, const Resident<T>& c) {
  for (Range js : pieces(tau.rows, block_width(job, c.cols))) apply_block(job, v, tau, js, true, c);
}

template <class T>
void form_q(Job& job, const Resident<T>& v, const Resident<T>& tau, const Resident<T>& q) {
  assert(tau.rows <= q.cols);
  fill(job, 0, 1, q);
  // The columns to the left of a block are still the identity's, which it leaves alone.
  for (Range js : blocks_backwards(job, tau.rows, q.cols)) {
    apply_block(job, v, tau, js, false, q.col_block({js.begin, q.cols}));
  }
}

#define INSTANTIATE(T)                                                                             \
  template void geqrf(Job&, const Resident<T>&, const Resident<T>&);                               \
  template void apply_q(Job&, const Resident<T>&, const Resident<T>&, const Resident<T>&);         \
  template void apply_q_adjoint(Job&, const Resident<T>&, const Resident<T>&, const Resident<T>&); \
  template void form_q(Job&, const Resident<T>&, const Resident<T>&, const Resident<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)

}  // namespace ferryblas::lapack
