#include "lapack/schur/sensitivity.h"

#include "lapack/condition.h"
#include "lapack/schur/eigenvectors.h"
#include "lapack/sylvester/sylvester.h"

namespace ferryblas::lapack {
namespace {

// x -> t11 x - x t22, or its adjoint.
template <class T>
Sylvester<T> coupling_of(Job& job, const Resident<T>& t, Index count, bool is_adjoint) {
  const auto part = [&](Range rows) {
    const Resident<T> block = quasi_upper(t.block(rows, rows));
    return is_adjoint ? adjoint(block) : block;
  };
  return {job, part({0, count}), -1, part({count, t.rows})};
}

template <class T>
std::vector<T> read_by_columns(Job& job, const Resident<T>& a) {
  const auto columns = job.allocate<T>(a.rows, a.cols);
  copy(job, a, columns);
  return job.read(columns);
}

}  // namespace

template <class T>
Real<T> condition_of_cluster(Job& job, const Resident<T>& t, Index count) {
  if (count == 0 || count == t.rows) return 1;
  const auto x = job.allocate<T>(count, t.rows - count);
  const double scale =
      coupling_of(job, t, count, false).solve_in_range(t.block({0, count}, {count, t.rows}), x);
  const double unit = std::max<double>(largest(job, x), scale);
  double squares = std::norm(scale / unit);
  for (const Complex128 element : job.read(x)) squares += std::norm(element / unit);
  return static_cast<Real<T>>(scale / unit / std::sqrt(squares));
}

template <class T>
Real<T> condition_of_subspace(Job& job, const Resident<T>& t, Index count) {
  const Real<T> norm = one_norm(job, t);
  if (count == 0 || count == t.rows || norm == 0) return norm;
  const Index others = t.rows - count;
  const auto inverse_of = [&](const Sylvester<T>& equation) {
    return [&](const Resident<T>& x) { equation.solve({x.data, count, others, 1, count}); };
  };
  const Sylvester<T> plain = coupling_of(job, t, count, false),
                     turned = coupling_of(job, t, count, true);
  return norm *
         reciprocal_condition<T>(job, count * others, inverse_of(plain), norm, inverse_of(turned));
}

template <class T>
EachCondition<T>::EachCondition(Job& job, const HostLapack& host, char sense, const Resident<T>& t)
    : of_values(sense == 'E' || sense == 'B' ? t.rows : 0),
      of_vectors(sense == 'V' || sense == 'B' ? t.rows : 0) {
  if (sense == 'N') return;
  const Index n = t.rows;
  std::vector<T> left, right, work(of_vectors.size() * (n + 6));
  if (!of_values.empty()) {
    left = read_by_columns(job, trevc(job, t, Hand::left));
    right = read_by_columns(job, trevc(job, t, Hand::right));
  }
  const std::vector<T> form = job.read(t);
  std::vector<Index> scratch(2 * n);  // of integers or of reals
  host(letter(type_of<T>) + std::string("trsna"), sense, 'A', scratch.data(), n, form.data(), n,
       left.data(), n, right.data(), n, of_values.data(), of_vectors.data(), n, Index{0},
       work.data(), n, scratch.data());
}

#define INSTANTIATE(T)                                                     \
  template Real<T> condition_of_cluster(Job&, const Resident<T>&, Index);  \
  template Real<T> condition_of_subspace(Job&, const Resident<T>&, Index); \
  template struct EachCondition<T>;
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
