#include "lapack/cholesky/drivers.h"

#include "lapack/cholesky/cholesky.h"
#include "lapack/condition.h"
#include "lapack/driver.h"
#include "lapack/finite.h"

namespace ferryblas::lapack {
namespace {

// The lower triangle that stands for either half. That of an upper half is the conjugate matrix's.
template <class T>
Resident<T> lower_half(const Resident<T>& half) {
  return lower(half.is_lower() ? half : half.transposed());
}

// L, where A = L L', from either factor.
template <class T>
Resident<T> lower_factor(const Resident<T>& half) {
  return lower_half(half).conjugated_if(!half.is_lower());
}

}  // namespace

template <class T>
Index potrf(const Matrix<T>& half) {
  return posv(half, Matrix<T>{nullptr, half.rows, 0});
}

template <class T>
void potrs(const Matrix<const T>& half, const Matrix<T>& b) {
  on_device<T>([&](Job& job) {
    const auto x = job.upload(b);
    const auto factor = job.upload(half);
    potrs(job, lower_factor(factor), x);
    decline_unless_finite(job, factor, x);
    deliver(job, [&] { job.download(x, b); });
  });
}

template <class T>
Index posv(const Matrix<T>& half, const Matrix<T>& b) {
  return on_device<T>([&](Job& job) {
    const auto x = job.allocate_like(b);
    const auto factor = job.upload(half);
    job.upload(b, x);
    const Resident<T> l = lower_half(factor);
    const Matrix<T> to = half.is_lower() ? half : half.transposed();
    const Index info = potrf(job, l);
    const bool solves = info == 0 && !b.empty();
    if (solves) potrs(job, lower_factor(factor), x);

    // After a bad pivot, only that and the columns before it are worth having.
    const Range factored{0, info == 0 ? l.cols : info - 1};
    const Range bad{factored.end, std::max(info, factored.end)};
    decline_unless_finite(job, l.col_block(factored), l.block(bad, bad), x);
    deliver(job, [&] {
      job.download(l.col_block(factored), to.col_block(factored));
      job.download(l.block(bad, bad), to.block(bad, bad));
      if (solves) job.download(x, b);
    });
    return info;
  });
}

template <class T>
bool cholesky(const Matrix<const T>& half, const Matrix<T>& factor) {
  return on_device<T>([&](Job& job) {
    fault_in(job, factor);
    const auto a = job.upload(half);
    const Resident<T> l = lower_half(a);
    const Index info = potrf(job, l);
    const Range reached{0, info == 0 ? l.cols : info};
    decline_unless_finite(job, l.block(reached, reached));
    if (info == 0) download(job, a, factor);
    return info == 0;
  });
}

// inverse(A) = X' X, where X = inverse(L)
template <class T>
Index potri(const Matrix<T>& half) {
  if (const Index info = first_zero_pivot(half)) return info;
  on_device<T>([&](Job& job) {
    const auto x = identity<T>(job, half.rows);
    const auto a = job.upload(half);
    trsm(job, lower_factor(a), x);
    decline_unless_finite(job, a);
    gemm(job, 1, adjoint(x), x, 0, a);
    decline_unless_finite(job, a);
    deliver(job, [&] { job.download(a, hermitian(half)); });
  });
  return 0;
}

template <class T>
Real<T> pocon(const Matrix<const T>& half, Real<T> norm_of_a) {
  decline_unless_finite(norm_of_a);
  return on_device<T>([&](Job& job) {
    const auto factor = job.upload(half);
    decline_unless_finite(job, factor);
    const Resident<T> l = lower_factor(factor);
    return reciprocal_condition<T>(job, Norm::one, {l, adjoint(l)}, norm_of_a);
  });
}

#define INSTANTIATE(T)                                              \
  template Index potrf(const Matrix<T>&);                           \
  template void potrs(const Matrix<const T>&, const Matrix<T>&);    \
  template Index posv(const Matrix<T>&, const Matrix<T>&);          \
  template bool cholesky(const Matrix<const T>&, const Matrix<T>&); \
  template Index potri(const Matrix<T>&);                           \
  template Real<T> pocon(const Matrix<const T>&, Real<T>);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
