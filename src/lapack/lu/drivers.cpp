#include "lapack/lu/drivers.h"

#include "lapack/condition.h"
#include "lapack/driver.h"
#include "lapack/finite.h"
#include "lapack/lu/lu.h"

namespace ferryblas::lapack {
namespace {

// A pivot outside the matrix is the caller's fault, but must not take the device down.
DeviceMatrix<std::int32_t> upload_pivots(Job& job, Integers pivots, Index n) {
  std::vector<std::int32_t> rows(n);
  for (Index i = 0; i < n; ++i)
    rows[i] = static_cast<std::int32_t>(std::clamp<Index>(pivots.get(i), 1, n) - 1);
  return job.upload(std::move(rows));
}

}  // namespace

template <class T>
Index getrf(const Matrix<T>& a, Integers pivots) {
  return gesv(a, pivots, Matrix<T>{nullptr, a.rows, 0});
}

template <class T>
void getrs(Op op, const Matrix<const T>& lu, Integers pivots, const Matrix<T>& b) {
  on_device<T>([&](Job& job) {
    const auto x = job.upload(b);
    const auto rows = upload_pivots(job, pivots, lu.rows);
    const auto factors = job.upload(lu);
    getrs(job, op, factors, rows, x);
    decline_unless_finite(job, factors, x);
    deliver(job, [&] { job.download(x, b); });
  });
}

template <class T>
Index gesv(const Matrix<T>& a, Integers pivots, const Matrix<T>& b) {
  return on_device<T>([&](Job& job) {
    const auto x = job.allocate_like(b);
    const auto rows = job.allocate<std::int32_t>(std::min(a.rows, a.cols));
    const auto lu = job.upload(a);
    job.upload(b, x);
    getrf(job, lu, rows);
    const Index info = first_bad(job, lu, [](T pivot) { return pivot == T{0}; });
    const std::vector<std::int32_t> chosen = job.read(rows);
    const bool solves = info == 0 && !b.empty();
    if (solves) getrs(job, Op::none, lu, rows, x);
    decline_unless_finite(job, lu, x);
    deliver(job, [&] {
      job.download(lu, a);
      if (solves) job.download(x, b);
    });
    for (Index i = 0; i < rows.rows; ++i) pivots.set(i, chosen[i] + 1);
    return info;
  });
}

// It solves X A = I, since LAPACK's inverse has a small residual from that side.
template <class T>
Index getri(const Matrix<T>& lu, Integers pivots) {
  if (const Index info = first_zero_pivot(lu)) return info;
  on_device<T>([&](Job& job) {
    const auto x = identity<T>(job, lu.rows);
    const auto rows = upload_pivots(job, pivots, lu.rows);
    const auto factors = job.upload(lu);
    getrs(job, Op::transpose, factors, rows, x.transposed());
    decline_unless_finite(job, factors, x);
    deliver(job, [&] { job.download(x, lu); });
  });
  return 0;
}

template <class T>
Real<T> gecon(Norm norm, const Matrix<const T>& lu, Real<T> norm_of_a, T* near_null) {
  decline_unless_finite(norm_of_a);
  return on_device<T>([&](Job& job) {
    const auto factors = job.upload(lu);
    decline_unless_finite(job, factors);
    return reciprocal_condition<T>(job, norm, {unit_lower(factors), upper(factors)}, norm_of_a,
                                   near_null);
  });
}

template <class T>
bool solve(const Matrix<const T>& a, const Matrix<const T>& b, const Matrix<T>& host_x) {
  return on_device<T>([&](Job& job) {
    fault_in(job, host_x);
    const auto x = b.empty() ? identity<T>(job, a.rows) : job.allocate<T>(b.rows, b.cols);
    const auto rows = job.allocate<std::int32_t>(a.rows);
    const auto lu = upload_by_columns(job, a);
    upload(job, b, x);
    getrf(job, lu, rows);
    const bool is_regular = first_bad(job, lu, [](T pivot) { return pivot == T{0}; }) == 0;
    if (is_regular) getrs(job, Op::none, lu, rows, x);
    decline_unless_finite(job, lu, x);
    if (is_regular) download(job, x, host_x);
    return is_regular;
  });
}

template <class T>
Determinant<T> determinant(const Matrix<const T>& a) {
  return on_device<T>([&](Job& job) -> Determinant<T> {
    const auto rows = job.allocate<std::int32_t>(a.rows);
    const auto diagonal = job.allocate<T>(a.rows);
    const auto lu = upload_by_columns(job, a);
    getrf(job, lu, rows);
    copy(job, diagonal_of(lu), diagonal);
    decline_unless_finite(job, lu);
    const std::vector<std::int32_t> chosen = job.read(rows);
    Determinant<T> product{1, 0};
    for (Index i = 0; const T pivot : job.read(diagonal)) {
      const Real<T> size = std::abs(pivot);
      if (size == 0) return {0, -std::numeric_limits<Real<T>>::infinity()};
      product.sign = times(chosen[i] == i ? product.sign : -product.sign, pivot / size);
      product.log += std::log(size);
      ++i;
    }
    return product;
  });
}

#define INSTANTIATE(T)                                                                   \
  template Index getrf(const Matrix<T>&, Integers);                                      \
  template void getrs(Op, const Matrix<const T>&, Integers, const Matrix<T>&);           \
  template Index gesv(const Matrix<T>&, Integers, const Matrix<T>&);                     \
  template Index getri(const Matrix<T>&, Integers);                                      \
  template Real<T> gecon(Norm, const Matrix<const T>&, Real<T>, T*);                     \
  template bool solve(const Matrix<const T>&, const Matrix<const T>&, const Matrix<T>&); \
  template Determinant<T> determinant(const Matrix<const T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
