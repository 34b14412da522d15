#include "lapack/orthogonal.h"

#include "lapack/blocking.h"
#include "lapack/driver.h"
#include "lapack/qr/householder.h"
#include "lapack/qr/qr.h"
#include "lapack/range.h"
#include "lapack/svd/svd.h"

namespace ferryblas::lapack {
namespace {

// Returns the shift.
template <class T>
int bring_within(Job& job, int limit, const Resident<T>& a) {
  const int shift = shift_within(limit, largest(job, a));
  shift_exponents(job, shift, a);
  return shift;
}

template <class R>
Elements elements_up_to(R largest) {
  if (std::isnan(largest)) return Elements::some_nan;
  return std::isinf(largest) ? Elements::some_infinite : Elements::finite;
}

template <class... T>
void fill_with_nan(Job& job, const Resident<T>&... results) {
  (fill(job, NAN, NAN, results), ...);
}

// x = V inverse(S) U^H b, without the singular values up to rcond times the largest. x may overlap
// b. Returns how many are kept.
template <class T>
Index apply_pseudoinverse(Job& job, const Resident<T>& a, Real<T> rcond, const Resident<Real<T>>& s,
                          const Resident<T>& b, const Resident<T>& x) {
  const auto u = job.allocate<T>(a.rows, s.rows), vh = job.allocate<T>(s.rows, a.cols);
  svd(job, a, s, u, vh);
  const std::vector<Real<T>> values = job.read(s);
  const Range kept{
      0, std::ranges::count_if(values, [&](auto value) { return value > rcond * values[0]; })};

  const auto y = job.allocate<T>(kept.size(), b.cols);
  gemm(job, 1, adjoint(u.col_block(kept)), b, 0, y);
  job.launch(job.kernel<T>({"group", "singular_vectors"}, "divide_rows"), {y.cols, 1}, y, s);
  gemm(job, 1, adjoint(vh.row_block(kept)), y, 0, x);
  return kept.size();
}

}  // namespace

template <class T>
void geqrf(const Matrix<T>& host_a, const Matrix<T>& host_tau) {
  on_device<T>([&](Job& job) {
    const auto a = job.upload(host_a), tau = job.allocate_like(host_tau);
    const int shift = bring_within(job, safe_exponent<T>, a);
    geqrf(job, a, tau);
    shift_exponents(job, -shift, upper(a));
    deliver(job, [&] {
      job.download(a, host_a);
      job.download(tau, host_tau);
    });
  });
}

template <class T>
void orgqr(const Matrix<T>& host_a, const Matrix<const T>& host_tau) {
  on_device<T>([&](Job& job) {
    const auto v = job.upload(strictly_lower(host_a.col_block(host_tau.all_rows())));
    const auto tau = job.upload(host_tau), q = job.allocate_like(host_a);
    form_q(job, v, tau, q);
    deliver(job, [&] { job.download(q, host_a); });
  });
}

template <class T>
void ormqr(bool is_transposed, bool is_conjugated, const Matrix<const T>& host_v,
           const Matrix<const T>& host_tau, const Matrix<T>& host_c) {
  on_device<T>([&](Job& job) {
    // Conjugate reflectors make the conjugate of Q, whose adjoint is the transpose of Q.
    const bool conjugates = is_conjugated != is_transposed;
    const auto v = job.upload(strictly_lower(host_v).conjugated_if(conjugates));
    const auto tau = job.upload(host_tau.conjugated_if(conjugates)), c = job.upload(host_c);
    (is_transposed ? apply_q_adjoint<T> : apply_q<T>)(job, v, tau, c);
    deliver(job, [&] { job.download(c, host_c); });
  });
}

template <class T>
Index gels(bool is_adjoint, const Matrix<T>& host_a, const Matrix<T>& host_b) {
  return on_device<T>([&](Job& job) -> Index {
    const bool is_wide = host_a.rows < host_a.cols;
    const Range given{0, is_adjoint ? host_a.cols : host_a.rows};
    const auto a = job.upload(host_a), b = job.allocate_like(host_b);
    job.upload(host_b.row_block(given), b.row_block(given));
    const Real<T> largest_of_a = largest(job, a);
    if (largest_of_a == 0) {
      fill(job, 0, 0, b);
      deliver(job, [&] { job.download(b, host_b); });
      return 0;
    }
    const int a_shift = shift_within(safe_exponent<T>, largest_of_a);
    const int b_shift = bring_within(job, safe_exponent<T>, b.row_block(given));
    shift_exponents(job, a_shift, a);

    // The LQ factorization of a wide matrix is the adjoint of its adjoint's QR.
    const auto turned = job.allocate<T>(is_wide ? a.cols : 0, a.rows);
    copy(job, adjoint(a), turned);
    const Resident<T> qr = is_wide ? turned : a;
    const Range top = qr.all_cols(), bottom{top.end, qr.rows};
    const auto tau = job.allocate<T>(qr.cols);
    geqrf(job, qr, tau);

    const Resident<T> r = upper(qr.row_block(top));
    const Index info = first_bad(job, r, [](T x) { return x == T{0}; });
    if (info == 0 && is_wide == is_adjoint) {
      // Least squares: x = inverse(R) Q^H b, and below it what is left of b.
      apply_q_adjoint(job, qr, tau, b);
      trsm(job, r, b.row_block(top));
      shift_exponents(job, a_shift - b_shift, b.row_block(top));
      shift_exponents(job, -b_shift, b.row_block(bottom));
    } else if (info == 0) {
      // Least norm: x = Q inverse(R^H) b
      trsm(job, adjoint(r), b.row_block(top));
      fill(job, 0, 0, b.row_block(bottom));
      apply_q(job, qr, tau, b);
      shift_exponents(job, a_shift - b_shift, b);
    }

    shift_exponents(job, -a_shift, r);
    if (is_wide) copy(job, adjoint(qr), a);
    deliver(job, [&] {
      job.download(a, host_a);
      if (info == 0) job.download(b, host_b);
    });
    return info;
  });
}

template <class T>
Elements gelsd(const Matrix<const T>& host_a, const Matrix<T>& host_b, Real<T> rcond,
               const Matrix<Real<T>>& host_s, Index& rank) {
  if (!(0.0 < rcond && rcond < 1.0)) rcond = std::numeric_limits<Real<T>>::epsilon() / 2;
  return on_device<T>([&](Job& job) {
    const Range rows = host_a.all_rows(), cols = host_a.all_cols();
    const auto a = job.upload(host_a), b = job.allocate_like(host_b);
    const auto s = job.allocate_like(host_s);
    job.upload(host_b.row_block(rows), b.row_block(rows));
    const Real<T> largest_of_a = largest(job, a);
    rank = 0;
    if (!std::isfinite(largest_of_a)) {
      fill_with_nan(job, b, s);
    } else if (largest_of_a == 0) {
      fill(job, 0, 0, b);
      fill(job, 0, 0, s);
    } else {
      const int a_shift = shift_within(0, largest_of_a);
      const int b_shift = bring_within(job, safe_exponent<T> / 2, b.row_block(rows));
      shift_exponents(job, a_shift, a);
      const Resident<T> x = b.row_block(cols);
      if (a.rows > a.cols) {
        // The rows of Q^H b below x are the residual, which callers read.
        const auto tau = job.allocate<T>(a.cols);
        geqrf(job, a, tau);
        apply_q_adjoint(job, a, tau, b);
        shift_exponents(job, -b_shift, b.row_block({a.cols, a.rows}));
        rank = apply_pseudoinverse(job, upper(a.row_block(cols)), rcond, s, x, x);
      } else {
        rank = apply_pseudoinverse<T>(job, a, rcond, s, b.row_block(rows), x);
      }
      shift_exponents(job, a_shift - b_shift, x);
      shift_exponents(job, -a_shift, s);
    }
    deliver(job, [&] {
      job.download(s, host_s);
      job.download(b, host_b);
    });
    return elements_up_to(largest_of_a);
  });
}

template <class T>
Elements gesvd(const Matrix<const T>& host_a, const Matrix<Real<T>>& host_s,
               const Matrix<T>& host_u, const Matrix<T>& host_vh) {
  return on_device<T>([&](Job& job) {
    const auto a = job.upload(host_a);
    const auto u = job.allocate_like(host_u), vh = job.allocate_like(host_vh);
    const auto s = job.allocate_like(host_s);
    const Real<T> largest_of_a = largest(job, a);
    if (largest_of_a == 0) {
      // Any vectors would be right, but programs count on LAPACK's.
      fill(job, 0, 0, s);
      fill(job, 0, 1, u);
      fill(job, 0, 1, vh);
    } else if (std::isfinite(largest_of_a)) {
      const int shift = shift_within(0, largest_of_a);
      shift_exponents(job, shift, a);
      svd(job, a, s, u, vh);
      shift_exponents(job, -shift, s);
    } else {
      fill_with_nan(job, s, u, vh);
    }
    deliver(job, [&] {
      job.download(s, host_s);
      job.download(u, host_u);
      job.download(vh, host_vh);
    });
    return elements_up_to(largest_of_a);
  });
}

#define INSTANTIATE(T)                                                                      \
  template void geqrf(const Matrix<T>&, const Matrix<T>&);                                  \
  template void orgqr(const Matrix<T>&, const Matrix<const T>&);                            \
  template void ormqr(bool, bool, const Matrix<const T>&, const Matrix<const T>&,           \
                      const Matrix<T>&);                                                    \
  template Index gels(bool, const Matrix<T>&, const Matrix<T>&);                            \
  template Elements gelsd(const Matrix<const T>&, const Matrix<T>&, Real<T>,                \
                          const Matrix<Real<T>>&, Index&);                                  \
  template Elements gesvd(const Matrix<const T>&, const Matrix<Real<T>>&, const Matrix<T>&, \
                          const Matrix<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
