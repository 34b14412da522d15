#include "lapack/svd/drivers.h"

#include "lapack/driver.h"
#include "lapack/qr/householder.h"
#include "lapack/qr/qr.h"
#include "lapack/svd/grading.h"
#include "lapack/svd/svd.h"

namespace ferryblas::lapack {
namespace {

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
  job.launch(job.kernel<T>({"pseudoinverse"}, "divide_rows"), {y.cols, 1}, y, s);
  gemm(job, 1, adjoint(vh.row_block(kept)), y, 0, x);
  return kept.size();
}

}  // namespace

template <class T>
Elements gelsd(const Matrix<const T>& host_a, const Matrix<const T>& host_b,
               const Matrix<T>& host_x, const Matrix<T>& residual, Real<T> rcond,
               const Matrix<Real<T>>& host_s, Index& rank) {
  if (!(0.0 < rcond && rcond < 1.0)) rcond = std::numeric_limits<Real<T>>::epsilon() / 2;
  return on_device<T>([&](Job& job) {
    const Range rows = host_a.all_rows(), cols = host_a.all_cols();
    fault_in(job, host_x);
    const auto a = upload_by_columns(job, host_a);
    const auto b = job.allocate<T>(std::max(rows.end, cols.end), host_b.cols);
    const auto s = job.allocate<Real<T>>(host_s.rows);
    upload(job, host_b, b.row_block(rows));
    const Real<T> largest_of_a = largest(job, a);
    rank = 0;
    if (!decline_unless_finite(largest_of_a)) {
      fill_with_nan(job, b, s);
    } else if (largest_of_a == 0) {
      fill(job, 0, 0, b);
      fill(job, 0, 0, s);
    } else {
      const int a_shift = shift_within(0, largest_of_a);
      const int b_shift = bring_within(job, safe_exponent<T> / 2, b.row_block(rows));
      shift_exponents(job, a_shift, a);
      decline_if_graded(job, /*host_rotates_vectors=*/false, a);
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
      download(job, s, host_s);
      download(job, b.row_block(cols), host_x);
      download(job, b.row_block({cols.end, b.rows}), residual);
    });
    return elements_up_to(largest_of_a);
  });
}

template <class T>
Elements gesvd(HostSvd host, const Matrix<const T>& host_a, const Matrix<Real<T>>& host_s,
               const Matrix<T>& host_u, const Matrix<T>& host_vh) {
  return on_device<T>([&](Job& job) {
    fault_in(job, host_u, host_vh);
    const auto a = upload_by_columns(job, host_a);
    const auto u = job.allocate<T>(host_u.rows, host_u.cols);
    const auto vh = job.allocate<T>(host_vh.rows, host_vh.cols);
    const auto s = job.allocate<Real<T>>(host_s.rows);
    const Real<T> largest_of_a = largest(job, a);
    if (decline_unless_finite(largest_of_a)) {
      const int shift = shift_within(0, largest_of_a);
      shift_exponents(job, shift, a);
      decline_if_graded(job, host == HostSvd::qr_iteration && !(u.empty() && vh.empty()), a);
      svd(job, a, s, u, vh);
      shift_exponents(job, -shift, s);
    } else {
      fill_with_nan(job, s, u, vh);
    }
    deliver(job, [&] {
      download(job, s, host_s);
      download(job, u, host_u);
      download(job, vh, host_vh);
    });
    return elements_up_to(largest_of_a);
  });
}

#define INSTANTIATE(T)                                                                      \
  template Elements gelsd(const Matrix<const T>&, const Matrix<const T>&, const Matrix<T>&, \
                          const Matrix<T>&, Real<T>, const Matrix<Real<T>>&, Index&);       \
  template Elements gesvd(HostSvd, const Matrix<const T>&, const Matrix<Real<T>>&,          \
                          const Matrix<T>&, const Matrix<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
