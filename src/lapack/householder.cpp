#include "lapack/householder.h"

#include <cassert>

#include "resident/blas.h"

namespace ferryblas::lapack {
namespace {

using namespace resident;

// A panel is updated once for each of its columns, so it should stay in a GPU's cache. A block that
// is only applied must be wider before its products run at full speed. A CPU gains from neither.
constexpr Index widest_block = 512;
Index panel_width(Job& job) { return job.device().description().is_gpu ? 128 : 32; }
Index block_width(Job& job) { return job.device().description().is_gpu ? widest_block : 32; }

template <class T>
device::GroupKernel householder_kernel(Job& job, std::string_view name) {
  const std::string batch = job.device().description().is_gpu ? "8" : "2";
  return job.kernel<T>({"group", "reflector", "householder"}, name, 512,
                       "-DBATCH=" + batch + " -DWIDEST=" + std::to_string(widest_block));
}

// c = Q c or Q^H c, for the Q of the reflectors `js` alone.
template <class T>
void apply_block(Job& job, const Resident<T>& reflectors, const Resident<T>& tau, Range js,
                 bool is_adjoint, const Resident<T>& c) {
  assert(reflectors.rows == c.rows && js.end <= c.rows && js.size() <= widest_block);
  if (c.empty()) return;
  const Range rows{js.begin, c.rows};
  const Index width = js.size();

  // Q = I - V T V^H
  const auto v = job.allocate<T>(rows.size(), width);
  const auto gram = job.allocate<T>(width, width), t = job.allocate<T>(width, width);
  copy(job, unit_lower(reflectors.block(rows, js)), v);
  gemm(job, 1, adjoint(v), v, 0, gram);
  job.launch(householder_kernel<T>(job, "triangular_factor"), {width, 1}, gram, tau.row_block(js),
             t);

  const auto vc = job.allocate<T>(width, c.cols), tvc = job.allocate<T>(width, c.cols);
  gemm(job, 1, adjoint(v), c.row_block(rows), 0, vc);
  gemm(job, 1, is_adjoint ? adjoint(t) : dense(t), vc, 0, tvc);
  gemm(job, -1, v, tvc, 1, c.row_block(rows));
}

std::vector<Range> blocks_backwards(Job& job, Index count) {
  const std::vector<Range> blocks = pieces(count, block_width(job));
  return {blocks.rbegin(), blocks.rend()};
}

}  // namespace

template <class T>
void geqrf(Job& job, const Resident<T>& a, const Resident<T>& tau) {
  assert((a.row_stride == 1 || a.rows == 1) && !a.conjugated &&
         tau.rows == std::min(a.rows, a.cols));
  const auto step = householder_kernel<T>(job, "qr_step");
  for (Range js : pieces(tau.rows, panel_width(job))) {
    const Resident<T> panel = a.block({js.begin, a.rows}, js);
    for (std::int32_t j = 0; j < panel.cols; ++j) {
      job.launch(step, {panel.cols - j, 1}, panel, tau.row_block(js), j);
    }
    apply_block(job, a, tau, js, true, a.col_block({js.end, a.cols}));
  }
}

template <class T>
void apply_q(Job& job, const Resident<T>& v, const Resident<T>& tau, const Resident<T>& c) {
  for (Range js : blocks_backwards(job, tau.rows)) apply_block(job, v, tau, js, false, c);
}

template <class T>
void apply_q_adjoint(Job& job, const Resident<T>& v, const Resident<T>& tau, const Resident<T>& c) {
  for (Range js : pieces(tau.rows, block_width(job))) apply_block(job, v, tau, js, true, c);
}

template <class T>
void form_q(Job& job, const Resident<T>& v, const Resident<T>& tau, const Resident<T>& q) {
  assert(tau.rows <= q.cols);
  fill(job, 0, 1, q);
  // The columns to the left of a block are still the identity's, which it leaves alone.
  for (Range js : blocks_backwards(job, tau.rows)) {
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
