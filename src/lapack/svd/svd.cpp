#include "lapack/svd/svd.h"

#include <numbers>

#include "lapack/eigen/stedc.h"
#include "lapack/orthogonal.h"
#include "lapack/qr/householder.h"
#include "lapack/qr/qr.h"
#include "lapack/svd/bidiagonalize.h"
#include "resident/blas.h"

namespace ferryblas::lapack {
namespace {

using namespace resident;

template <class R>
void find_singular_values(Job& job, const Resident<R>& b, const Resident<R>& s) {
  const auto search = job.kernel<R>({"group", "singular_values"}, "singular_values", 64);
  // A GPU has work-items to spare, and saves time by trying several values at once.
  const std::int32_t team = job.device().description().is_gpu && search.group >= 8 ? 8 : 1;
  const std::int32_t digit_bits = team == 8 ? 3 : 1;
  job.launch(search, {ceil_div(s.rows * team, search.group), 1}, b, digit_bits, team, s);
}

// If x^T x = I - E, and F is the upper triangle for which F + F^T = E, then x (I + F) is within E^2
// of orthonormal. This takes only products. Returns whether x was near enough for them to finish.
template <class R>
bool orthonormalize_by_products(Job& job, const Resident<R>& x, const Resident<R>& work) {
  const auto e = job.allocate<R>(x.cols, x.cols);
  for (int pass = 0; pass < 4; ++pass) {
    fill(job, 0, 1, e);
    gemm(job, -1, x.transposed(), x, 1, upper(e));
    const R departure = one_norm(job, hermitian(upper(e)));
    if (!(departure < R{0.25})) break;
    scale(job, 0.5, diagonal_of(e));
    copy(job, x, work);
    gemm<R>(job, 1, work, e, 1, x);
    if (departure * departure < std::numeric_limits<R>::epsilon()) return true;
  }
  return false;
}

// Replaces x by the Q of its QR factorization, the one whose R has no negative diagonal element.
template <class R>
void orthonormalize(Job& job, const Resident<R>& x) {
  const auto work = job.allocate<R>(x.rows, x.cols), tau = job.allocate<R>(x.cols);
  if (orthonormalize_by_products(job, x, work)) return;
  copy(job, x, work);
  geqrf(job, work, tau);
  form_q(job, work, tau, x);
  job.launch(job.kernel<R>({"group", "singular_vectors"}, "match_signs"), {x.cols, 1}, work, x);
}

// Puts the singular vectors of the bidiagonal matrix `b` in u and v, unless they are empty.
//
// The Golub-Kahan matrix has (v(0), u(0), v(1), u(1), ...) / sqrt(2) for an eigenvector of each
// singular value s. Rounding mixes it with those of -s and its neighbours, so that the u alone, and
// the v, are orthogonal only to within eps |B| / s. Making each orthogonal to those of larger
// values moves it by no more than that, and so moves U S V^T by no more than eps |B|.
template <class R>
void find_singular_vectors(Job& job, const Resident<R>& b, const Resident<R>& u,
                           const Resident<R>& v) {
  const Index n = (b.rows + 1) / 2;
  const auto diagonal = job.allocate<R>(2 * n), z = job.allocate<R>(2 * n, n);
  fill(job, 0, 0, diagonal);
  stedc(job, diagonal, b, {n, 2 * n}, z);
  const Resident<R> descending{z.address(0, n - 1), z.rows, n, 1, -z.col_stride};
  for (const auto& [first, vectors] : {std::pair{0, v}, std::pair{1, u}}) {
    if (vectors.empty()) continue;
    const auto x = job.allocate<R>(n, n);
    add(job, std::numbers::sqrt2_v<R>, every_other_row(descending, first), 0, x);
    orthonormalize(job, x);
    copy(job, x, vectors);
  }
}

// Makes `a` the identity, and returns the real parts of its top left corner.
template <class T>
Resident<Real<T>> corner_of_identity(Job& job, const Resident<T>& a, Index n) {
  if (a.empty()) return {};
  fill(job, 0, 1, a);
  return real_parts(a.block({0, n}, {0, n}));
}

template <class T>
void svd_of_tall(Job& job, const Resident<T>& a, const Resident<Real<T>>& s, const Resident<T>& u,
                 const Resident<T>& vh) {
  // A = Q B P^T
  const Index n = a.cols;
  const Bidiagonal<T> form = bidiagonalize(job, a);
  find_singular_values<Real<T>>(job, form.b, s);
  if (u.empty() && vh.empty()) return;

  // B = X S Y^T, so U = Q X and V^H = (P Y)^T
  find_singular_vectors<Real<T>>(job, form.b, corner_of_identity(job, u, n),
                                 corner_of_identity(job, vh.transposed(), n));
  if (!u.empty()) apply_q(job, form.q_vectors(), form.q_tau(), u);
  if (!vh.empty()) {
    apply_q(job, form.p_vectors(), form.p_tau(), vh.transposed().row_block({1, n}));
  }
}

}  // namespace

template <class T>
void svd(Job& job, const Resident<T>& a, const Resident<Real<T>>& s, const Resident<T>& u,
         const Resident<T>& vh) {
  const Index m = a.rows, n = a.cols;
  if (m < n) return svd(job, a.transposed(), s, vh.transposed(), u.transposed());
  if (!svd_starts_with_qr(m, n)) return svd_of_tall(job, a, s, u, vh);

  // A = Q R, and R = X S V^H, so U = Q X
  const auto qr = job.allocate<T>(m, n), tau = job.allocate<T>(n);
  const Range top{0, n};
  copy(job, a, qr);
  geqrf(job, qr, tau);
  fill(job, 0, 1, u);
  svd_of_tall(job, upper(qr.row_block(top)), s, u.empty() ? u : u.block(top, top), vh);
  if (!u.empty()) apply_q(job, qr, tau, u);
}

#define INSTANTIATE(T)                                                                      \
  template void svd(Job&, const Resident<T>&, const Resident<Real<T>>&, const Resident<T>&, \
                    const Resident<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
