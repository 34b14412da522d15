#include "lapack/pivoted_qr/pivoted_qr.h"

#include "lapack/qr/householder.h"
#include "lapack/qr/qr.h"

namespace ferryblas::lapack {

template <class T>
void geqp3(Job& job, const Resident<T>& a, const Resident<T>& tau, Index fixed,
           Permutation& origins) {
  const Range kept{0, std::min(fixed, tau.rows)}, pivoted{kept.end, tau.rows};
  if (!kept.empty()) {
    geqrf(job, a.col_block(kept), tau.row_block(kept));
    apply_q_adjoint(job, a.col_block(kept), tau.row_block(kept), a.col_block({kept.end, a.cols}));
  }
  if (pivoted.empty()) return;

  // BATCH and WIDEST are those of lapack/qr/householder.cl, whose blocks are not used here.
  const std::string batch = job.device().description().is_gpu ? "8" : "2";
  const auto kernel = [&](std::string_view name) {
    return job.kernel<T>({"group", "reflector", "householder", "geqp3"}, name, 256,
                         "-DWIDEST=1 -DBATCH=" + batch);
  };
  const auto take_longest = kernel("take_longest"), reflect_column = kernel("reflect_column");
  const auto norms = job.allocate<Real<T>>(a.cols, 2);
  const auto partners = job.allocate<std::int32_t>(tau.rows);

  std::int32_t k = pivoted.begin;
  job.launch(kernel("measure_columns"), {a.cols - k, 1}, a, norms, k);
  for (; k < pivoted.end; ++k) {
    job.launch(take_longest, {1, 1}, a, norms, tau, partners, k);
    job.launch(reflect_column, {a.cols - k - 1, 1}, a, norms, tau, k);
  }
  k = pivoted.begin;
  for (const std::int32_t partner : job.read(partners.row_block(pivoted))) {
    std::swap(origins[k++], origins[partner]);
  }
}

// [R1 R2] = [T 0] Z is the QR factorization of the adjoint, if each part of that is reversed: the
// first is then an upper triangle, in which Householder's reflectors have zeros.
template <class T>
void solve_trapezoid(Job& job, const Resident<T>& r, const Resident<T>& x) {
  const Range square = r.all_rows(), rest{r.rows, r.cols};
  const Resident<T> r1 = upper(r.col_block(square)), r2 = dense(r.col_block(rest));
  if (rest.empty()) return trsm(job, r1, x);

  const auto turned = job.allocate<T>(r.cols, r.rows), tau = job.allocate<T>(r.rows);
  const Resident<T> t = upper(turned.row_block(square));
  copy(job, adjoint(r1).reversed(), dense(t));
  copy(job, adjoint(r2).reversed(), turned.row_block(rest));
  geqrf(job, turned, tau);
  copy(job, adjoint(t).reversed(), r1);
  copy(job, turned.row_block(rest).transposed().reversed(), r2);

  const auto y = job.allocate<T>(x.rows, x.cols);
  copy(job, x.row_block(square).reversed(), y.row_block(square));
  fill(job, 0, 0, y.row_block(rest));
  trsm(job, adjoint(t), y.row_block(square));
  apply_q(job, turned, tau, y);
  for (const Range part : {square, rest})
    copy(job, y.row_block(part).reversed(), x.row_block(part));
}

#define INSTANTIATE(T)                                                                    \
  template void geqp3(Job&, const Resident<T>&, const Resident<T>&, Index, Permutation&); \
  template void solve_trapezoid(Job&, const Resident<T>&, const Resident<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
