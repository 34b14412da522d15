#include "lapack/sylvester/drivers.h"

#include "lapack/driver.h"
#include "lapack/sylvester/sylvester.h"

namespace ferryblas::lapack {

template <class T>
Index trsyl(bool is_a_adjoint, bool is_b_adjoint, Real<T> sign, const Matrix<const T>& host_a,
            const Matrix<const T>& host_b, const Matrix<T>& host_c, Real<T>& scale) {
  return on_device<T>([&](Job& job) -> Index {
    const auto a = job.upload(quasi_upper(host_a)), b = job.upload(quasi_upper(host_b));
    const auto op = [](bool is_adjoint, const Resident<T>& t) {
      return is_adjoint ? adjoint(t) : t;
    };
    const Sylvester<T> equation(job, op(is_a_adjoint, a), sign, op(is_b_adjoint, b));
    const auto c = job.upload(host_c), x = job.allocate_like(host_c);
    const Real<T> multiple = equation.solve_in_range(c, x);
    const bool was_perturbed = equation.was_perturbed();
    deliver(job, [&] { job.download(x, host_c); });
    scale = multiple;
    return was_perturbed ? 1 : 0;
  });
}

#define INSTANTIATE(T)                                                                      \
  template Index trsyl(bool, bool, Real<T>, const Matrix<const T>&, const Matrix<const T>&, \
                       const Matrix<T>&, Real<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
