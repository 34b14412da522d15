#include "lapack/indefinite/ldl.h"

#include <cassert>

#include "lapack/driver.h"

namespace ferryblas::lapack {
namespace {

// The columns of l and of w in lapack/indefinite/bunch_kaufman.cl. A panel has one less, since its
// last pivot may take the next column too.
constexpr Index ldl_width = 64;

template <class T>
device::GroupKernel ldl_kernel(Job& job, std::string_view name, Index group = 128) {
  return job.kernel<T>({"group", "bunch_kaufman"}, name, group,
                       "-DWIDTH=" + std::to_string(ldl_width));
}

template <class T>
Resident<T> as_lower(const Resident<T>& half) {
  return lower(half.is_lower() ? half : half.reversed());
}

}  // namespace

template <class T>
BlockPivots sytrf(Job& job, const Resident<T>& half) {
  // Each reads what the other's groups have found, so the two must be of one size.
  const Index group =
      std::min(ldl_kernel<T>(job, "update_candidate").group, ldl_kernel<T>(job, "eliminate").group);
  const auto update = ldl_kernel<T>(job, "update_candidate", group);
  const auto eliminate = ldl_kernel<T>(job, "eliminate", group);
  assert(update.group == eliminate.group && half.row_stride == 1);
  const Resident<T> a = as_lower(half);
  const Index n = a.rows;
  const std::int32_t is_hermitian = half.structure == Structure::hermitian;

  // The columns of both are as the kernels have them.
  const Range l = Range{0, ldl_width}.shifted(4), w = l.shifted(ldl_width);
  const auto work = job.allocate<T>(n, w.end);
  const auto zeros = job.upload(std::vector<std::int32_t>(4 * n));
  const Resident<std::int32_t> integers{zeros.data, n, 4, 1, n};

  for (const Range panel : pieces(n, ldl_width - 1)) {
    fill(job, 0, 0, work);
    for (std::int32_t k = panel.begin; k < panel.end; ++k) {
      const device::Extents groups{ceil_div(n - k, update.group), 1};
      const std::int32_t done = k - panel.begin;
      for (const std::int32_t candidate : {0, 1}) {
        job.launch(update, groups, a, work, integers, k, done, is_hermitian, candidate);
      }
      job.launch(eliminate, groups, a, work, integers, k, done, is_hermitian);
    }
    const Range rest{panel.end, n};
    const Resident<T> left = work.block(rest, l);
    const Resident<T> right = work.block(rest, w).transposed().conjugated_if(is_hermitian);
    // Products are fastest into a matrix that lies forwards in memory.
    if (half.is_lower()) {
      gemm(job, -1, left, right, 1, a.block(rest, rest));
    } else {
      gemm(job, -1, left.reversed(), right.reversed(), 1, a.block(rest, rest).reversed());
    }
  }
  return job.read(integers.col_block({0, 1}));
}

template <class T>
Ldl<T>::Ldl(Job& job, const Resident<T>& half, const BlockPivots& pivots)
    : job_(job),
      is_hermitian_(half.structure == Structure::hermitian),
      origins_(unpermuted(half.rows)),
      l_(job.allocate<T>(half.rows, half.rows)),
      d_(job.allocate<T>(half.rows, 2)) {
  const std::int32_t n = half.rows;
  if (!half.is_lower()) std::ranges::reverse(origins_);

  // The partners and the mates of lapack/indefinite/bunch_kaufman.cl.
  std::vector<std::int32_t> steps(2 * half.rows);
  for (std::int32_t first = 0, last = 0; first < n; first = last + 1) {
    last = pivots[first] < 0 ? std::min(first + 1, n - 1) : first;
    steps[first] = steps[n + last] = first;
    steps[n + first] = last;
    steps[last] = std::clamp(std::abs(pivots[last]) - 1, last, n - 1);
    std::swap(origins_[last], origins_[steps[last]]);
  }
  steps_ = job.upload(std::move(steps));
  static_cast<Resident<std::int32_t>&>(steps_) = {steps_.data, n, 2, 1, n};

  copy(job, as_lower(half), lower(l_));
  const auto separate = ldl_kernel<T>(job, "separate_factors");
  job.launch(separate, {ceil_div(n, separate.group), 1}, l_, steps_, d_,
             std::int32_t{is_hermitian_});
}

template <class T>
void Ldl<T>::solve(const Resident<T>& b) const {
  if (b.empty()) return;
  const auto y = job_.allocate<T>(b.rows, b.cols);
  gather_rows<T>(job_, b, origins_, y);
  trsm(job_, unit_lower(l_), y);
  const auto x = solve_blocks(y);
  trsm(job_, mirrored(unit_lower(l_)), x);
  gather_rows<T>(job_, x, inverse(origins_), b);
}

// With m = inverse(L) P it is m^T inverse(D) m, a form in which both triangles are equally good.
template <class T>
void Ldl<T>::invert(const Resident<T>& half) const {
  const auto m = job_.allocate<T>(half.rows, half.rows);
  gather_rows<T>(job_, identity<T>(job_, half.rows), origins_, m);
  trsm(job_, unit_lower(l_), m);
  gemm(job_, 1, mirrored(m), solve_blocks(m), 0, with_band(half, half.band));
  if (is_hermitian_) copy(job_, half, with_band(half, {0, 0}));  // makes the diagonal real
}

template <class T>
Resident<T> Ldl<T>::mirrored(const Resident<T>& x) const {
  return x.transposed().conjugated_if(is_hermitian_);
}

template <class T>
DeviceMatrix<T> Ldl<T>::solve_blocks(const Resident<T>& b) const {
  auto x = job_.allocate<T>(b.rows, b.cols);
  const auto kernel = ldl_kernel<T>(job_, "solve_blocks");
  job_.launch(kernel, {ceil_div(b.rows, kernel.group) * b.cols, 1}, d_, steps_, b, x);
  return x;
}

#define INSTANTIATE(T)                                  \
  template BlockPivots sytrf(Job&, const Resident<T>&); \
  template class Ldl<T>;
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
