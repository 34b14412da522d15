#include "lapack/linpack/drivers.h"

#include "lapack/driver.h"
#include "lapack/linpack/dependence.h"
#include "lapack/qr/householder.h"
#include "lapack/qr/qr.h"

namespace ferryblas::lapack {
namespace {

// Where nothing lies below the diagonal, LAPACK leaves a column alone, and LINPACK reflects it all
// the same, except in the last row. Returns tau, which is then LINPACK's qraux.
template <class R>
std::vector<R> reflect_as_linpack(Job& job, const Resident<R>& qr, const Resident<R>& lapacks_tau,
                                  const UnitColumns<R>& r, Index rank) {
  std::vector<R> tau = job.read(lapacks_tau);
  for (Index j = 0; j < std::min(qr.rows - 1, qr.cols); ++j) {
    // tau - 1 is the size of the element whose sign the row gets. In R an exact zero is positive.
    const bool is_by_rounding = std::abs(tau[j] - 1) < 64 * std::numeric_limits<R>::epsilon();
    if (j < rank && is_by_rounding && r(j, j) > 0) device::decline("sign by rounding");
    if (tau[j] != 0 || r(j, j) == 0) continue;
    tau[j] = 2;
    scale(job, -1, qr.block({j, j + 1}, {j, qr.cols}));
  }
  return tau;
}

// The results of a Regression, on the device.
template <class R>
struct Fitted {
  DeviceMatrix<R> coefficients, residuals, effects;
};

// Of the columns in `qr`, which are the first of `unknowns`, and were scaled by 2^x_shift.
template <class R>
Fitted<R> regress(Job& job, const Resident<R>& qr, const Resident<R>& tau, int x_shift,
                  Index unknowns, const Matrix<const R>& y) {
  Fitted<R> fit{job.allocate<R>(unknowns, y.cols), job.allocate<R>(y.rows, y.cols), job.upload(y)};
  const int y_shift = bring_within(job, safe_exponent<R>, fit.effects);
  const Range used = qr.all_cols();
  apply_q_adjoint(job, qr, tau, fit.effects);

  fill(job, 0, 0, fit.coefficients);
  copy(job, fit.effects.row_block(used), fit.coefficients.row_block(used));
  trsm(job, upper(qr.row_block(used)), fit.coefficients.row_block(used));

  copy(job, fit.effects, fit.residuals);
  fill(job, 0, 0, fit.residuals.row_block(used));
  apply_q(job, qr, tau, fit.residuals);

  shift_exponents(job, x_shift - y_shift, fit.coefficients);
  shift_exponents(job, -y_shift, fit.residuals);
  shift_exponents(job, -y_shift, fit.effects);
  decline_unless_finite(job, fit.coefficients);
  return fit;
}

}  // namespace

template <class R>
Index dqrls(const Matrix<R>& x, R tolerance, Integers jpvt, R* qraux, const Regression<R>& fit) {
  decline_unless_finite(tolerance);
  return on_device<R>([&](Job& job) {
    const Index n = x.rows, p = x.cols;
    const auto qr = job.upload(x), lapacks_tau = job.allocate<R>(std::min(n, p));
    const int shift = bring_within(job, safe_exponent<R>, qr);
    geqrf(job, qr, lapacks_tau);
    UnitColumns<R> r(job, qr);
    const Selection selection = select_columns(job, r, tolerance);
    if (!std::ranges::is_sorted(selection.origins)) {
      gather_rows(job, job.upload(x).transposed(), selection.origins, qr.transposed());
      shift_exponents(job, shift, qr);
      geqrf(job, qr, lapacks_tau);
      r = UnitColumns<R>(job, qr);
    }
    if (!is_beyond_doubt(r, selection, n, tolerance)) device::decline("rank by rounding");

    const Range used{0, std::min(selection.accepted, n)};
    const std::vector<R> heads = reflect_as_linpack<R>(job, qr, lapacks_tau, r, used.end);
    const auto tau = job.upload(heads);
    std::optional<Fitted<R>> fitted;
    if (!fit.y.empty()) {
      fitted = regress(job, qr.col_block(used), tau.row_block(used), shift, p, fit.y);
    }
    const auto kernel = dqrdc2_kernel<R>(job, "scale_reflectors");
    job.launch(kernel, {ceil_div(n, kernel.group) * tau.rows, 1}, qr, tau);
    shift_exponents(job, -shift, upper(qr));
    deliver(job, [&] {
      job.download(qr, x);
      if (!fitted) return;
      job.download(fitted->coefficients, fit.coefficients);
      job.download(fitted->residuals, fit.residuals);
      if (!used.empty()) job.download(fitted->effects, fit.effects);
    });

    // A column with no reflector has the norm of its remainder, which is its last row.
    std::vector<Index> labels;
    for (const std::int32_t origin : selection.origins) labels.push_back(jpvt.get(origin));
    for (Index j = 0; j < p; ++j) {
      jpvt.set(j, labels[j]);
      qraux[j] = j < n - 1 ? heads[j] : std::abs(x(n - 1, j));
    }
    return used.end;
  });
}

// R has no single precision, but a device with nothing else can check the kernels in it.
template Index dqrls(const Matrix<float>&, float, Integers, float*, const Regression<float>&);
template Index dqrls(const Matrix<double>&, double, Integers, double*, const Regression<double>&);

}  // namespace ferryblas::lapack
