#include "lapack/qr/drivers.h"

#include "lapack/blocking.h"
#include "lapack/driver.h"
#include "lapack/qr/householder.h"
#include "lapack/qr/qr.h"

namespace ferryblas::lapack {

template <class T>
void geqrf(const Matrix<T>& host_a, const Matrix<T>& host_tau) {
  on_device<T>([&](Job& job) {
    const auto a = upload_by_columns(job, host_a), tau = job.allocate<T>(host_tau.rows);
    const int shift = bring_within(job, safe_exponent<T>, a);
    geqrf(job, a, tau);
    shift_exponents(job, -shift, upper(a));
    deliver(job, [&] {
      download(job, a, host_a);
      download(job, tau, host_tau);
    });
  });
}

template <class T>
void orgqr(const Matrix<const T>& host_v, const Matrix<const T>& host_tau,
           const Matrix<T>& host_q) {
  on_device<T>([&](Job& job) {
    fault_in(job, host_q);
    const auto v = upload_by_columns(job, strictly_lower(host_v.col_block(host_tau.all_rows())));
    const auto tau = upload_by_columns(job, host_tau);
    const auto q = job.allocate<T>(host_q.rows, host_q.cols);
    form_q(job, strictly_lower(v), tau, q);
    decline_unless_finite(job, strictly_lower(v), tau);
    deliver(job, [&] { download(job, q, host_q); });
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
    decline_unless_finite(job, v, tau, c);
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
    decline_unless_finite(largest_of_a);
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
    if (is_wide) copy(job, adjoint(a), turned);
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

#define INSTANTIATE(T)                                                                   \
  template void geqrf(const Matrix<T>&, const Matrix<T>&);                               \
  template void orgqr(const Matrix<const T>&, const Matrix<const T>&, const Matrix<T>&); \
  template void ormqr(bool, bool, const Matrix<const T>&, const Matrix<const T>&,        \
                      const Matrix<T>&);                                                 \
  template Index gels(bool, const Matrix<T>&, const Matrix<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
