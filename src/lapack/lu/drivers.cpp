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

#define INSTANTIATE(T)                                                         \
  template Index getrf(const Matrix<T>&, Integers);                            \
  template void getrs(Op, const Matrix<const T>&, Integers, const Matrix<T>&); \
  template Index gesv(const Matrix<T>&, Integers, const Matrix<T>&);           \
  template Index getri(const Matrix<T>&, Integers);                            \
  template Real<T> gecon(Norm, const Matrix<const T>&, Real<T>, T*);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
