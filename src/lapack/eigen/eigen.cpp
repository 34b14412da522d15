#include "lapack/eigen/eigen.h"

#include <cmath>

#include "lapack/cholesky/cholesky.h"
#include "lapack/eigen/hetrd.h"
#include "lapack/eigen/stedc.h"
#include "lapack/qr/householder.h"
#include "lapack/range.h"

namespace ferryblas::lapack {
namespace {

template <class T>
struct Eigenpairs {
  DeviceMatrix<Real<T>> values;
  DeviceMatrix<T> vectors;
};

// Into the lower triangle of a square.
template <class T>
DeviceMatrix<T> upload_as_lower(Job& job, const Matrix<const T>& half) {
  auto a = job.allocate<T>(half.rows, half.cols);
  const Resident<T> twin = with_band<T>(a, half.band);
  job.upload(half, twin);
  if (!half.is_lower()) copy(job, hermitian(twin), strictly_lower(a));
  return a;
}

// The positions of a subset of the eigenvalues of 2^exponent times a tridiagonal matrix.
template <class R>
Range positions_of(Job& job, const Subset<R>& subset, const Resident<R>& d, const Resident<R>& e,
                   int exponent) {
  if (const auto* positions = std::get_if<Range>(&subset)) return *positions;
  const auto all = job.allocate<R>(d.rows);
  copy(job, d, all);
  stedc(job, all, e, {}, all.col_block({}));
  shift_exponents(job, exponent, all);
  const std::vector<R> values = job.read(all);
  const auto count_up_to = [&](R bound) {
    return std::ranges::count_if(values, [&](R value) { return value <= bound; });
  };
  const auto [above, up_to] = std::get<Interval<R>>(subset);
  const Index first = count_up_to(above);
  return {first, std::max(first, count_up_to(up_to))};
}

// Of the lower triangle of `a`, which is destroyed. There are none if it is not finite.
template <class T>
std::optional<Eigenpairs<T>> eigenpairs(Job& job, const Resident<T>& a,
                                        const Subset<Real<T>>& subset, bool with_vectors) {
  using R = Real<T>;
  const Index n = a.rows;
  const Resident<T> half = hermitian(lower(a));
  const R size = largest(job, half);
  if (!std::isfinite(size)) return {};
  const int shift = shift_within(0, size);
  shift_exponents(job, shift, half);

  // a = Q t Q^H
  const auto [d, e, tau, memory] = hetrd(job, a);

  // t = z diag(d) z^T
  const Range wanted = positions_of(job, subset, d, e, -shift);
  auto z = job.allocate<T>(n, with_vectors ? wanted.size() : 0);
  if constexpr (is_complex<T>) fill(job, 0, 0, z);
  stedc(job, d, e, with_vectors ? wanted : Range{}, real_parts(z));
  auto values = job.allocate<R>(wanted.size());
  copy(job, d.row_block(wanted), values);
  shift_exponents(job, -shift, values);

  if (!z.empty()) apply_q(job, a.block({1, n}, {0, n - 1}), tau, z.row_block({1, n}));
  return Eigenpairs<T>{std::move(values), std::move(z)};
}

template <class T>
void download(Job& job, const Eigenpairs<T>& pairs, Real<T>* values, const Matrix<T>& vectors) {
  const Index count = pairs.values.rows;
  if (count == 0) return;
  job.download(pairs.values, {values, count, 1, 1, count});
  if (!vectors.empty()) job.download(pairs.vectors, vectors.col_block({0, count}));
}

// For callers who do not look at info.
template <class R>
Index not_finite(R* values, Index n) {
  std::fill_n(values, n, std::numeric_limits<R>::quiet_NaN());
  return 1;
}

// With b = l l^H, sets the lower triangle of a to that of inverse(l) a inverse(l)^H, or of l^H a l.
template <class T>
void hegst(Job& job, Pencil pencil, const Resident<T>& a, const Resident<T>& l) {
  const auto half_way = job.allocate<T>(a.rows, a.cols);
  if (pencil == Pencil::a_over_b) {
    copy(job, hermitian(lower(a)), half_way);
    trsm(job, l, half_way);
    copy(job, adjoint(half_way), a);
    trsm(job, l, a);
  } else {
    gemm(job, 1, hermitian(lower(a)), l, 0, half_way);
    gemm(job, 1, adjoint(l), half_way, 0, lower(a));
  }
}

}  // namespace

template <class T>
Index heev(const Matrix<const T>& half, const Subset<Real<T>>& wanted, Index& found,
           Real<T>* values, const Matrix<T>& vectors) {
  return on_device<T>([&](Job& job) -> Index {
    const auto pairs = eigenpairs(job, upload_as_lower(job, half), wanted, !vectors.empty());
    found = pairs ? pairs->values.rows : 0;
    if (!pairs) return not_finite(values, half.rows);
    deliver(job, [&] { download(job, *pairs, values, vectors); });
    return 0;
  });
}

template <class T>
Index hegv(Pencil pencil, const Matrix<const T>& half_of_a, const Matrix<T>& half_of_b,
           Real<T>* values, const Matrix<T>& vectors) {
  return on_device<T>([&](Job& job) -> Index {
    const Index n = half_of_a.rows;
    const auto b = upload_as_lower<T>(job, half_of_b);
    const Resident<T> l = lower(b);
    const Index failed_pivot = potrf(job, l);
    if (!half_of_b.is_lower()) copy(job, hermitian(l), with_band(l, {.below = -1}));

    std::optional<Eigenpairs<T>> pairs;
    if (failed_pivot == 0 && std::isfinite(largest(job, l))) {
      const auto a = upload_as_lower(job, half_of_a);
      hegst(job, pencil, a, l);
      pairs = eigenpairs(job, a, Range{0, n}, !vectors.empty());
      if (pairs && pencil == Pencil::b_a && !vectors.empty()) {
        gemm(job, 1, l, pairs->vectors, 0, a);
        copy(job, a, pairs->vectors);
      } else if (pairs) {
        trsm(job, adjoint(l), pairs->vectors);
      }
    }
    deliver(job, [&] {
      job.download(with_band<T>(b, half_of_b.band), half_of_b);
      if (pairs) download(job, *pairs, values, vectors);
    });
    if (failed_pivot != 0) return n + failed_pivot;
    return pairs ? 0 : not_finite(values, n);
  });
}

#define INSTANTIATE(T)                                                                  \
  template Index heev(const Matrix<const T>&, const Subset<Real<T>>&, Index&, Real<T>*, \
                      const Matrix<T>&);                                                \
  template Index hegv(Pencil, const Matrix<const T>&, const Matrix<T>&, Real<T>*, const Matrix<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
