// The two routines behind R's lm, glm and qr. They check no argument and have no info.
#include "lapack/linpack/cost.h"
#include "lapack/linpack/drivers.h"
#include "netlib/lapack/export.h"

namespace ferryblas::netlib {
namespace {

void factor_and_fit(LapackCall& call, const Matrix<double>& x, double tol, Integers k,
                    Integers jpvt, double* qraux, const lapack::Regression<double>& fit) {
  if (x.empty() || x.col_stride < x.rows) {
    return call.unless_host_answers([&] {
      k.set(0, 0);
      for (Index j = 0; j < fit.y.cols; ++j) {
        std::copy_n(fit.y.address(0, j), x.rows, fit.residuals.address(0, j));
        std::fill_n(fit.coefficients.address(0, j), x.cols, 0);
      }
    });
  }
  if (call.stays_with_host_driver()) return;
  call.dispatch<double>(
      {x.rows, x.cols, fit.y.cols}, [&] { return cost::linpack_qr(x.rows, x.cols, fit.y.cols); },
      [&] { k.set(0, lapack::dqrls(x, tol, jpvt, qraux, fit)); });
}

void dqrdc2(LapackCall& call, double* x, In<Index> ldx, In<Index> n, In<Index> p, In<double> tol,
            Integers k, double* qraux, Integers jpvt, double* /*work*/) {
  factor_and_fit(call, dense(x, n, p, ldx), tol, k, jpvt, qraux, {});
}

void dqrls(LapackCall& call, double* x, In<Index> n, In<Index> p, const double* y, In<Index> ny,
           In<double> tol, double* b, double* rsd, double* qty, Integers k, Integers jpvt,
           double* qraux, double* /*work*/) {
  const Index columns = std::max<Index>(ny, 0);
  factor_and_fit(call, dense(x, n, p, n), tol, k, jpvt, qraux,
                 {dense(y, n, columns, n), dense(b, p, columns, p), dense(rsd, n, columns, n),
                  dense(qty, n, columns, n)});
}

}  // namespace

FERRYBLAS_ROUTINE(dqrdc2, dqrdc2, false)
FERRYBLAS_ROUTINE(dqrls, dqrls, false)

}  // namespace ferryblas::netlib
