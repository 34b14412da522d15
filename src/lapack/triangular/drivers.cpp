#include "lapack/triangular/drivers.h"

#include "lapack/blocking.h"
#include "lapack/condition.h"
#include "lapack/driver.h"
#include "lapack/finite.h"

namespace ferryblas::lapack {

template <class T>
Index trtrs(const Matrix<const T>& triangle, const Matrix<T>& b) {
  if (const Index info = first_zero_pivot(triangle)) return info;
  on_device<T>([&](Job& job) {
    const auto x = job.upload(b);
    const auto a = job.upload(triangle);
    trsm(job, a, x);
    decline_unless_finite(job, a, x);
    deliver(job, [&] { job.download(x, b); });
  });
  return 0;
}

template <class T>
Index trtri(const Matrix<T>& triangle) {
  if (const Index info = first_zero_pivot(triangle)) return info;
  on_device<T>([&](Job& job) {
    const auto x = identity<T>(job, triangle.rows);
    const auto a = job.upload(triangle);
    trsm(job, a, x);
    decline_unless_finite(job, a, x);
    deliver(job, [&] { job.download(x, triangle); });
  });
  return 0;
}

template <class T>
Real<T> trcon(Norm norm, const Matrix<const T>& triangle) {
  return on_device<T>([&](Job& job) {
    const auto a = job.upload(triangle);
    const Real<T> size = norm == Norm::one ? one_norm(job, a) : one_norm(job, a.transposed());
    decline_unless_finite(size);
    return reciprocal_condition<T>(job, norm, {a}, size);
  });
}

#define INSTANTIATE(T)                                            \
  template Index trtrs(const Matrix<const T>&, const Matrix<T>&); \
  template Index trtri(const Matrix<T>&);                         \
  template Real<T> trcon(Norm, const Matrix<const T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
