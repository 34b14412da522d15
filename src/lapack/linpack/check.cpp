#include <numeric>

#include "lapack/linpack/drivers.h"
#include "lapack/self_check.h"

namespace ferryblas::lapack::self_check {
namespace {

// The third column repeats the first, and must go to the end.
template <class R>
double linpack_error(Index order) {
  constexpr Index cols = 35;
  const Array<R> x(order, cols), y(order, 1), b(cols, 1), residuals(order, 1), effects(order, 1);
  std::copy_n(x.data, order, x.address(0, 2));
  const Dense former = dense(x);
  std::vector<std::int32_t> jpvt(cols);
  std::iota(jpvt.begin(), jpvt.end(), 0);
  std::vector<R> qraux(cols);
  const Index rank =
      dqrls<R>(x, 0.01, {jpvt.data(), false}, qraux.data(), {y, b, residuals, effects});
  if (rank != cols - 1 || jpvt.back() != 2) return 1;
  Dense coefficients{cols, 1};
  for (Index j = 0; j < cols; ++j) coefficients(jpvt[j], 0) = b(j, 0);
  return error(former * coefficients + dense(residuals), dense(y));
}

}  // namespace

constinit const SelfCheck linpack{"dqrdc2, dqrls", 131, [](Type type, Index order) {
                                    return is_double(type) ? linpack_error<double>(order)
                                                           : linpack_error<float>(order);
                                  }};

}  // namespace ferryblas::lapack::self_check
