#include "lapack/qr/householder.h"

#include <cassert>

namespace ferryblas::lapack {
namespace {

constexpr Index narrowest_block = 32;
constexpr Index widest_block = 512;

// c = Q c or Q^H c, for the Q of the reflectors `js` alone.
template <class T>
void apply_block(Job& job, const Resident<T>& reflectors, const Resident<T>& tau, Range js,
                 bool is_adjoint, const Resident<T>& c) {
  assert(reflectors.rows == c.rows && js.end <= c.rows && js.size() <= widest_block);
  if (c.empty()) return;
  const Range rows{js.begin, c.rows};
  const Index width = js.size();

  // Q = I - V T V^H
  const auto v = job.allocate<T>(rows.size(), width), t = job.allocate<T>(width, width);
  copy(job, unit_lower(reflectors.block(rows, js)), v);
  job.launch(householder_kernel<T>(job, "triangular_factor"), {width, 1}, accurate_gram(job, v),
             tau.row_block(js), t);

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

std::vector<Range> blocks_backwards(Index count, Index width) {
  const std::vector<Range> blocks = pieces(count, width);
  return {blocks.rbegin(), blocks.rend()};
}

}  // namespace

Index block_width(Job& job, Type type, Index columns) {
  if (!job.device().description().is_gpu) return narrowest_block;
  const Index efficient = std::min(resident::efficient_depth(job, type, columns), columns / 2);
  return std::clamp<Index>(round_down(std::max(columns / 8, efficient), 128), 128, widest_block);
}

template <class T>
device::GroupKernel householder_kernel(Job& job, std::string_view name) {
  const std::string batch = job.device().description().is_gpu ? "8" : "2";
  return job.kernel<T>({"group", "reflector", "householder"}, name, 512,
                       "-DBATCH=" + batch + " -DWIDEST=" + std::to_string(widest_block));
}

template <class T>
DeviceMatrix<T> accurate_gram(Job& job, const Resident<T>& v) {
  const auto parts = job.allocate<T>(v.rows, 2 * v.cols);
  const auto products = job.allocate<T>(parts.cols, parts.cols);
  auto gram = job.allocate<T>(v.cols, v.cols);
  const auto split = householder_kernel<T>(job, "split_parts");
  const auto join = householder_kernel<T>(job, "join_parts");
  job.launch(split, {ceil_div(v.rows, split.group), v.cols}, v, parts);
  gemm(job, 1, adjoint(parts), parts, 0, products);
  job.launch(join, {ceil_div(v.cols, join.group), v.cols}, products, gram);
  return gram;
}

template <class T>
void apply_q(Job& job, const Resident<T>& v, const Resident<T>& tau, const Resident<T>& c) {
  for (Range js : blocks_backwards(tau.rows, block_width(job, type_of<T>, c.cols)))
    apply_block(job, v, tau, js, false, c);
}

template <class T>
void apply_q_adjoint(Job& job, const Resident<T>& v, const Resident<T>& tau, const Resident<T>& c) {
  for (Range js : pieces(tau.rows, block_width(job, type_of<T>, c.cols)))
    apply_block(job, v, tau, js, true, c);
}

template <class T>
void form_q(Job& job, const Resident<T>& v, const Resident<T>& tau, const Resident<T>& q) {
  assert(tau.rows <= q.cols);
  fill(job, 0, 1, q);
  // The columns to the left of a block are still the identity's, which it leaves alone.
  for (Range js : blocks_backwards(tau.rows, block_width(job, type_of<T>, q.cols))) {
    apply_block(job, v, tau, js, false, q.col_block({js.begin, q.cols}));
  }
}

#define INSTANTIATE(T)                                                                             \
  template device::GroupKernel householder_kernel<T>(Job&, std::string_view);                      \
  template DeviceMatrix<T> accurate_gram(Job&, const Resident<T>&);                                \
  template void apply_q(Job&, const Resident<T>&, const Resident<T>&, const Resident<T>&);         \
  template void apply_q_adjoint(Job&, const Resident<T>&, const Resident<T>&, const Resident<T>&); \
  template void form_q(Job&, const Resident<T>&, const Resident<T>&, const Resident<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
