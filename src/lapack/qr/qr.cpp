#include "lapack/qr/qr.h"

#include <cassert>

#include "lapack/cholesky/cholesky.h"
#include "lapack/qr/householder.h"

namespace ferryblas::lapack {
namespace {

// Has `factor` do each panel, and applies its reflectors to the columns on its right.
template <class T>
void by_panels(Job& job, const Resident<T>& a, const Resident<T>& tau, Index width, auto factor) {
  for (const Range k : pieces(tau.rows, width)) {
    const Range rows{k.begin, a.rows};
    factor(a.block(rows, k), tau.row_block(k));
    apply_q_adjoint(job, a.block(rows, k), tau.row_block(k), a.block(rows, {k.end, a.cols}));
  }
}

// Householder's own steps, which suit any panel. A work-group takes a whole column.
template <class T>
void householder_qr(Job& job, const Resident<T>& a, const Resident<T>& tau) {
  const auto step = householder_kernel<T>(job, "qr_steps");
  const Index column_bytes = a.rows * Index{sizeof(T)};
  // Two steps take one work-group 5 updates, where two launches take 2. On a short column the
  // launch costs more than that.
  const std::int32_t steps = column_bytes <= 32768 ? 2 : 1;
  // A strip is updated once for each of its columns, so it should stay in the cache.
  constexpr Index cache_bytes = Index{32} << 20;
  const Index fitting = std::max<Index>(round_down(cache_bytes / column_bytes, 32), 32);
  by_panels(job, a, tau, fitting, [&](const Resident<T>& strip, const Resident<T>& its_tau) {
    const std::int32_t width = strip.cols;
    for (std::int32_t begin = 0; begin < width; begin += steps) {
      const std::int32_t end = std::min(begin + steps, width);
      job.launch(step, {1 + width - end, 1}, strip, its_tau, std::max(begin - steps, 0), begin,
                 end);
    }
  });
}

// Cholesky QR takes about as long as 32 of Householder's steps on short columns. It cannot do the
// last column of a square, which has no tail.
bool is_worth_cholesky_qr(Index rows, Index cols) {
  constexpr Index rows_in_a_launch = 8192;
  return rows > cols && cols * (rows + rows_in_a_launch) >= 32 * rows_in_a_launch;
}

// Cholesky QR, twice, from which the reflectors are rebuilt. It is as accurate as Householder's if
// the first round leaves the columns nearly orthonormal. If not, it returns false and `a` is whole.
template <class T>
bool try_cholesky_qr(Job& job, const device::GroupKernel& rebuild, const Resident<T>& a,
                     const Resident<T>& tau) {
  const Range top = a.all_cols(), bottom{a.cols, a.rows};
  const auto q = job.allocate<T>(a.rows, a.cols), l1 = job.allocate<T>(a.cols, a.cols);

  // A = Q L1^H
  gemm(job, 1, adjoint(a), a, 0, lower(l1));
  potrf_unchecked(job, lower(l1));
  copy(job, a, q);
  trsm(job, lower(l1).conjugated_if(true), q.transposed());

  // Q - S L2^H = V U
  const auto l2 = accurate_gram(job, q);
  potrf_unchecked(job, lower(l2));
  const auto is_sound = job.allocate<std::int32_t>(1);
  job.launch(rebuild, {1, 1}, q.row_block(top), l2, tau, is_sound);
  if (job.read(is_sound)[0] == 0) return false;
  trsm(job, upper(q.row_block(top)).transposed(), q.row_block(bottom).transposed());
  copy(job, q, a);

  // R = S L2^H L1^H
  gemm(job, 1, adjoint(lower(l2)), adjoint(lower(l1)), 0, upper(a.row_block(top)));
  return true;
}

}  // namespace

template <class T>
void geqrf(Job& job, const Resident<T>& a, const Resident<T>& tau) {
  assert((a.row_stride == 1 || a.rows == 1) && !a.conjugated &&
         tau.rows == std::min(a.rows, a.cols));
  const auto rebuild = job.kernel<T>({"group", "square", "cholesky_qr"}, "rebuild_reflectors");
  const auto factor_panel = [&](const Resident<T>& panel, const Resident<T>& its_tau) {
    if (!is_worth_cholesky_qr(panel.rows, panel.cols) ||
        !try_cholesky_qr(job, rebuild, panel, its_tau)) {
      householder_qr(job, panel, its_tau);
    }
  };
  // Wide panels update the rest in fewer passes, which pays only on a large matrix.
  by_panels(job, a, tau, block_width(job, type_of<T>, a.cols / 4),
            [&](const auto& wide, const auto& its_tau) {
              by_panels(job, wide, its_tau, order_in_registers<T>(rebuild), factor_panel);
            });
}

#define INSTANTIATE(T) template void geqrf(Job&, const Resident<T>&, const Resident<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
