// dnew: a routine with five letters, four work arrays and a callback. It inverts A with the host's
// dgesv while it holds the device, and then counts the diagonal elements of the inverse that are
// selected.
#include "lapack/driver.h"
#include "netlib/lapack/export.h"

namespace ferryblas::netlib {
namespace {

using Select = Callback<const double*>;

Index invert(const lapack::HostLapack& host, const Matrix<double>& a, Integers pivots,
             double* diagonal) {
  return lapack::on_device<double>([&](lapack::Job& job) {
    const Index n = a.rows;
    std::vector<double> x = job.read(lapack::identity<double>(job, n));
    const Index info = host("dgesv", n, n, a.data, a.col_stride, pivots, x.data(), n);
    for (Index i = 0; i < n; ++i) diagonal[i] = x[i + i * n];
    return info;
  });
}

void newcomer(LapackCall& call, In<char> /*first*/, In<char> /*second*/, In<char> /*third*/,
              In<char> /*fourth*/, In<char> fifth, Select select, In<Index> n, double* a,
              In<Index> lda, Integers selected, double* work, In<Index> lwork, double* rwork,
              In<Index> lrwork, Integers iwork, In<Index> liwork, Integers bwork,
              In<Index> lbwork) {
  call.require(fifth, fifth == 'E');
  call.workspace(work, lwork, 1);
  call.workspace(rwork, lrwork, 2);
  call.workspace(bwork, lbwork, 4);
  call.workspace(iwork, liwork, n);
  if (call.is_settled()) return;
  call.dispatch<double>(
      {n, n}, [&] { return cost::transfer(n * n, n * n); },
      [&] { return invert(call.host_lapack(), dense(a, n, n, lda), iwork, a); });
  if (!call.has_device_succeeded()) return;
  selected.set(0, std::count_if(a, a + n, [&](const double& x) { return select(&x); }));
}

}  // namespace

FERRYBLAS_LAPACK_ROUTINE(dnew, newcomer)

}  // namespace ferryblas::netlib
