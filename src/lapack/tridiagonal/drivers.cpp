// LAPACK reduces an upper triangle from its last column, which is to reduce the reversed matrix.
#include "lapack/tridiagonal/drivers.h"

#include "lapack/eigen/hetrd.h"
#include "lapack/eigen/inspect.h"
#include "lapack/eigen/stedc.h"
#include "lapack/finite.h"
#include "lapack/qr/householder.h"
#include "lapack/range.h"
#include "lapack/real_parts.h"

namespace ferryblas::lapack {
namespace {

// The ratio of the largest scale of a row to the smallest that is not 0, as Inspection has it.
template <class R>
double grading_of(const Tridiagonal<R>& t, double most) {
  double least = 1;
  for (Index i = 0; i < t.order(); ++i) {
    const R left = i > 0 ? t.subdiagonal[i - 1] : 0,
            right = i + 1 < t.order() ? t.subdiagonal[i] : 0;
    const double beside = std::max(std::abs(left), std::abs(right)) / most;
    const double scale = std::max(beside * beside, std::abs(t.diagonal[i]) / most);
    if (scale > 0) least = std::min(least, scale);
  }
  return 1 / std::max(least, std::numeric_limits<double>::min());
}

}  // namespace

template <class T>
void hetrd(const Matrix<T>& half, Real<T>* d, Real<T>* e, T* tau) {
  using R = Real<T>;
  on_device<T>([&](Job& job) {
    const Index n = half.rows;
    const bool is_reversed = !half.is_lower();
    const auto a = job.allocate<T>(n, n);
    upload(job, is_reversed ? half.reversed() : half, a);
    const Inspection<R> inspection = inspect<T>(job, a);
    decline_unless_finite(inspection.largest);
    if (inspection.grading > std::ldexp(1.0, 2 * hetrd_exponent<R>(n))) device::decline("graded");
    const int shift = shift_within(0, inspection.largest) + hetrd_exponent<R>(n);
    shift_exponents(job, shift, hermitian(lower(a)));

    const Reduction<T> reduction = hetrd<T>(job, a);
    const std::vector<T> factors = n > 1 ? job.read(reduction.tau) : std::vector<T>{};
    const auto turned = job.allocate<T>(is_reversed ? n : 0, n);
    if (is_reversed) copy(job, lower(a).reversed(), upper(turned));
    deliver(job, [&] { job.download(is_reversed ? upper(turned) : lower(a), half); });

    const Matrix<T> band = is_reversed ? half.reversed() : half;
    for (Index i = 0; i < n; ++i) {
      const Index place = is_reversed ? n - 1 - i : i;
      *band.address(i, i) = d[place] = std::ldexp(reduction.t.diagonal[i], -shift);
      if (i + 1 == n) break;
      *band.address(i + 1, i) = e[place - is_reversed] =
          std::ldexp(reduction.t.subdiagonal[i], -shift);
      tau[place - is_reversed] = factors[i];
    }
  });
}

template <class T>
Index stedc(Index n, Real<T>* d, const Real<T>* e, const Matrix<T>& host_z, bool is_basis) {
  using R = Real<T>;
  Tridiagonal<R> t{{d, d + n}, {e, e + n - 1}};
  R most = 0;
  for (const auto* part : {&t.diagonal, &t.subdiagonal}) {
    for (const R x : *part) {
      if (!decline_unless_finite(x)) return 1;
      most = std::max(most, std::abs(x));
    }
  }
  const int shift = shift_within(0, most) + hetrd_exponent<R>(n);
  // For values alone LAPACK iterates by QL, which keeps the digits of the small ones.
  const double grading = most > 0 ? grading_of(t, most) : 1;
  if (grading > std::ldexp(1.0, 2 * hetrd_exponent<R>(n))) device::decline("graded");
  for (auto* part : {&t.diagonal, &t.subdiagonal}) {
    for (R& x : *part) x = std::ldexp(x, shift);
  }

  return on_device<T>([&](Job& job) -> Index {
    Stedc<R> solver(job, t, !host_z.empty(), grading);
    if (solver.values().empty()) {
      device::decline("no convergence");
      return 1;
    }
    if (!host_z.empty()) {
      auto z = job.allocate<T>(n, n);
      if constexpr (is_complex<T>) fill(job, 0, 0, z);
      solver.form_vectors({0, n}, real_parts<T>(z));
      if (is_basis) {
        const auto basis = job.upload(host_z), vectors = std::exchange(z, job.allocate<T>(n, n));
        gemm(job, 1, basis, vectors, 0, z);
        decline_unless_finite(job, basis);
      }
      deliver(job, [&] { job.download(z, host_z); });
    }
    std::ranges::transform(solver.values(), d, [&](R value) { return std::ldexp(value, -shift); });
    return 0;
  });
}

template <class T>
void ormtr(bool is_transposed, bool is_conjugated, const Matrix<const T>& half,
           const Matrix<const T>& host_tau, const Matrix<T>& host_c) {
  on_device<T>([&](Job& job) {
    const Index n = half.rows;
    const auto as_lower = [&](const auto& x) { return half.is_lower() ? x : x.reversed(); };
    // Conjugate reflectors make the conjugate of Q, whose adjoint is the transpose of Q.
    const bool conjugates = is_conjugated != is_transposed;
    const auto v = job.allocate<T>(n - 1, n - 1), tau = job.allocate<T>(n - 1);
    upload(job, strictly_lower(as_lower(half).block({1, n}, {0, n - 1})).conjugated_if(conjugates),
           v);
    upload(job, as_lower(host_tau).conjugated_if(conjugates), tau);
    const auto c = job.upload(host_c);
    const Resident<T> rows = as_lower(static_cast<Resident<T>>(c)).row_block({1, n});
    (is_transposed ? apply_q_adjoint<T> : apply_q<T>)(job, v, tau, rows);
    decline_unless_finite(job, strictly_lower(v), tau, c);
    deliver(job, [&] { job.download(c, host_c); });
  });
}

#define INSTANTIATE(T)                                                           \
  template void hetrd(const Matrix<T>&, Real<T>*, Real<T>*, T*);                 \
  template Index stedc(Index, Real<T>*, const Real<T>*, const Matrix<T>&, bool); \
  template void ormtr(bool, bool, const Matrix<const T>&, const Matrix<const T>&, const Matrix<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
