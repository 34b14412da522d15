#include "lapack/cholesky/cholesky.h"

#include <cassert>

namespace ferryblas::lapack {
namespace {

// Takes the factored columns k off the later columns j: A(:, j) -= L(:, k) L(j, k)'
template <class T>
void take_off(Job& job, const Resident<T>& a, Range k, Range j) {
  const Range rows{j.begin, a.rows};
  gemm(job, -1, dense(a.block(rows, k)), adjoint(dense(a.block(j, k))), 1, a.block(rows, j));
}

}  // namespace

template <class T>
void potrf_unchecked(Job& job, const Resident<T>& a) {
  const auto factor_block = job.kernel<T>({"group", "square", "cholesky"}, "factor_block");
  for (const Range k : pieces(a.cols, order_in_registers<T>(factor_block))) {
    // A11 = L11 L11', and L21 = A21 inverse(L11')
    job.launch(factor_block, {1, 1}, a.block(k, k));
    trsm(job, a.block(k, k).conjugated_if(true), dense(a.block({k.end, a.rows}, k)).transposed());
    take_off(job, a, k, {k.end, a.cols});
  }
}

// Wide panels look left, so that each needs only its own columns to have arrived.
template <class T>
Index potrf(Job& job, const Resident<T>& a) {
  assert(a.rows == a.cols && a.band == lower_triangle && !a.conjugated);
  const Resident<T> l = lower(a);
  for (const Range k : pieces(l.cols, wide_panel<T>(job, l.cols))) {
    if (k.begin > 0) take_off(job, l, {0, k.begin}, k);
    potrf_unchecked(job, l.block({k.begin, l.rows}, k));
    const Index bad =
        first_bad(job, l.block(k, k), [](T pivot) { return !(std::real(pivot) > 0); });
    if (bad != 0) return k.begin + bad;
  }
  return 0;
}

#define INSTANTIATE(T)                                     \
  template void potrf_unchecked(Job&, const Resident<T>&); \
  template Index potrf(Job&, const Resident<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
