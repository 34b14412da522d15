#include "lapack/svd/svd.h"

#include "lapack/qr/householder.h"
#include "lapack/qr/qr.h"
#include "lapack/real_parts.h"
#include "lapack/svd/bdsdc.h"
#include "lapack/svd/bidiagonalize.h"
#include "lapack/svd/drivers.h"

namespace ferryblas::lapack {
namespace {

template <class R>
void find_singular_values(Job& job, const Resident<R>& b, const Resident<R>& s) {
  const auto search = job.kernel<R>({"group", "singular_values"}, "singular_values", 64);
  // A GPU has work-items to spare, and saves time by trying several values at once.
  const std::int32_t team = job.device().description().is_gpu && search.group >= 8 ? 8 : 1;
  const std::int32_t digit_bits = team == 8 ? 3 : 1;
  job.launch(search, {ceil_div(s.rows * team, search.group), 1}, b, digit_bits, team, s);
}

// Makes `a` the identity, and returns the real parts of its top left corner.
template <class T>
Resident<Real<T>> corner_of_identity(Job& job, const Resident<T>& a, Index n) {
  if (a.empty()) return {};
  fill(job, 0, 1, a);
  return real_parts(a.block({0, n}, {0, n}));
}

// a = u diag(s) v^T. A wide matrix is reduced as its transpose is, to a lower bidiagonal one.
template <class T>
void svd_without_qr(Job& job, const Resident<T>& a, const Resident<Real<T>>& s,
                    const Resident<T>& u, const Resident<T>& v) {
  // A = Q B P^T, or its transpose
  const bool is_wide = a.rows < a.cols;
  const Index n = s.rows;
  const Bidiagonal<T> form = bidiagonalize(job, is_wide ? a.transposed() : a);
  find_singular_values<Real<T>>(job, form.b, s);
  if (u.empty() && v.empty()) return;

  // B = X S Y^T, so the longer vectors are Q X, and the others P Y
  const auto real_u = corner_of_identity(job, u, n), real_v = corner_of_identity(job, v, n);
  bdsdc<Real<T>>(job, is_wide, form.b, real_u, real_v);
  const Resident<T>&x = is_wide ? v : u, &y = is_wide ? u : v;
  if (!x.empty()) apply_q(job, form.q_vectors(), form.q_tau(), x);
  if (!y.empty()) apply_q(job, form.p_vectors(), form.p_tau(), y.row_block({1, n}));
}

}  // namespace

template <class T>
void svd(Job& job, const Resident<T>& a, const Resident<Real<T>>& s, const Resident<T>& u,
         const Resident<T>& vh) {
  const bool is_wide = a.rows < a.cols;
  const Index m = std::max(a.rows, a.cols), n = s.rows;
  const Resident<T> v = vh.transposed();
  if (!svd_starts_with_qr(m, n, is_complex<T>)) return svd_without_qr(job, a, s, u, v);

  // A = Q R, or its transpose, so the longer vectors are Q times those of R
  const auto qr = job.allocate<T>(m, n), tau = job.allocate<T>(n);
  const Range top{0, n};
  copy(job, is_wide ? a.transposed() : a, qr);
  geqrf(job, qr, tau);
  const Resident<T> r = upper(qr.row_block(top)), longer = is_wide ? v : u;
  const Resident<T> corner = longer.empty() ? longer : longer.block(top, top);
  fill(job, 0, 1, longer);
  svd_without_qr(job, is_wide ? r.transposed() : r, s, is_wide ? u : corner, is_wide ? corner : v);
  if (!longer.empty()) apply_q(job, qr, tau, longer);
}

#define INSTANTIATE(T)                                                                      \
  template void svd(Job&, const Resident<T>&, const Resident<Real<T>>&, const Resident<T>&, \
                    const Resident<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
