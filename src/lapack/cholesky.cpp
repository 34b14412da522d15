#include "lapack/cholesky.h"

#include <cassert>

namespace ferryblas::lapack {
namespace {

// A22 -= L21 L21', where L21 lies in the columns k.
template <class T>
void update_right_of(Job& job, const Resident<T>& a, Range k) {
  const Range below{k.end, a.rows};
  const Range right{k.end, a.cols};
  gemm(job, -1, dense(a.block(below, k)), adjoint(dense(a.block(right, k))), 1,
       a.block(below, right));
}

template <class T>
void factor_panel(Job& job, const Resident<T>& a) {
  constexpr Index block = 128 / parts(type_of<T>);  // as kernels/cholesky.cl has it
  const auto factor_block = job.kernel<T>({"group", "cholesky"}, "factor_block", 1024);
  for (const Range k : pieces(a.cols, block)) {
    // A11 = L11 L11', and L21 = A21 inverse(L11')
    job.launch(factor_block, {1, 1}, a.block(k, k));
    trsm(job, a.block(k, k).conjugated_if(true), dense(a.block({k.end, a.rows}, k)).transposed());
    update_right_of(job, a, k);
  }
}

}  // namespace

template <class T>
Index potrf(Job& job, const Resident<T>& a) {
  assert(a.rows == a.cols && a.band == lower_triangle && !a.conjugated);
  const Resident<T> l = lower(a);
  for (const Range k : pieces(l.cols, wide_panel(l.cols))) {
    factor_panel(job, l.block({k.begin, l.rows}, k));
    const Index bad =
        first_bad(job, l.block(k, k), [](T pivot) { return !(std::real(pivot) > 0); });
    if (bad != 0) return k.begin + bad;
    update_right_of(job, l, k);
  }
  return 0;
}

#define INSTANTIATE(T) template Index potrf(Job&, const Resident<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)

}  // namespace ferryblas::lapack
