#include "lapack/pivoted_qr/drivers.h"

#include "lapack/driver.h"
#include "lapack/pivoted_qr/pivoted_qr.h"
#include "lapack/pivoted_qr/rank.h"
#include "lapack/qr/householder.h"
#include "lapack/qr/qr.h"

namespace ferryblas::lapack {
namespace {

struct ColumnOrder {
  Permutation origins;
  Index fixed = 0;

  // Each fixed column changes places with the first free one.
  ColumnOrder(Integers jpvt, Index n) : origins(unpermuted(n)) {
    for (Index j = 0; j < n; ++j) {
      if (jpvt.get(j) != 0) std::swap(origins[fixed++], origins[j]);
    }
  }

  template <class T>
  DeviceMatrix<T> upload(Job& job, const Matrix<T>& host) const {
    auto given = job.upload(host);
    if (std::ranges::is_sorted(origins)) return given;
    auto a = job.allocate<T>(host.rows, host.cols);
    gather_rows(job, given.transposed(), origins, a.transposed());
    return a;
  }

  void tell(Integers jpvt) const {
    for (Index j = 0; j < std::ssize(origins); ++j) jpvt.set(j, origins[j] + 1);
  }
};

}  // namespace

void move_fixed_columns(Integers jpvt, Index n) { ColumnOrder(jpvt, n).tell(jpvt); }

template <class T>
void geqp3(const Matrix<T>& host_a, Integers jpvt, const Matrix<T>& host_tau) {
  ColumnOrder order(jpvt, host_a.cols);
  on_device<T>([&](Job& job) {
    const auto a = order.upload(job, host_a), tau = job.allocate_like(host_tau);
    const int shift = bring_within(job, safe_exponent<T>, a);
    geqp3(job, a, tau, order.fixed, order.origins);
    shift_exponents(job, -shift, upper(a));
    deliver(job, [&] {
      job.download(a, host_a);
      job.download(tau, host_tau);
    });
  });
  order.tell(jpvt);
}

template <class T>
Index gelsy(const Matrix<T>& host_a, const Matrix<T>& host_b, Integers jpvt, Real<T> rcond) {
  ColumnOrder order(jpvt, host_a.cols);
  return on_device<T>([&](Job& job) {
    const Range given = host_a.all_rows(), unknowns = host_a.all_cols();
    const Range square{0, std::min(host_a.rows, host_a.cols)};
    const auto a = order.upload(job, host_a), b = job.allocate_like(host_b);
    const auto tau = job.allocate<T>(square.end);
    job.upload(host_b.row_block(given), b.row_block(given));
    const int a_shift = bring_within(job, safe_exponent<T>, a);
    const int b_shift = bring_within(job, safe_exponent<T>, b.row_block(given));
    geqp3(job, a, tau, order.fixed, order.origins);

    const std::vector<T> r = job.read(a.block(square, square));
    const Index rank = estimated_rank<T>({r.data(), square.end, square.end, 1, square.end}, rcond);
    if (rank == 0) {
      fill(job, 0, 0, b);
    } else {
      apply_q_adjoint(job, a.col_block(square), tau, b.row_block(given));
      const auto x = job.allocate<T>(a.cols, b.cols);
      copy(job, b.row_block({0, rank}), x.row_block({0, rank}));
      solve_trapezoid(job, a.row_block({0, rank}), x);
      shift_exponents(job, a_shift - b_shift, x);
      gather_rows(job, x, inverse(order.origins), b.row_block(unknowns));
      shift_exponents(job, -b_shift, b.row_block({unknowns.end, b.rows}));
      shift_exponents(job, -a_shift, upper(a.block({0, rank}, {0, rank})));
      decline_unless_finite(job, b);
    }
    deliver(job, [&] {
      job.download(a, host_a);
      job.download(b, host_b);
    });
    order.tell(jpvt);
    return rank;
  });
}

#define INSTANTIATE(T)                                               \
  template void geqp3(const Matrix<T>&, Integers, const Matrix<T>&); \
  template Index gelsy(const Matrix<T>&, const Matrix<T>&, Integers, Real<T>);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
