#include "lapack/eigen/eigen.h"

#include <cmath>

#include "lapack/cholesky/cholesky.h"
#include "lapack/eigen/hetrd.h"
#include "lapack/eigen/inspect.h"
#include "lapack/eigen/stedc.h"
#include "lapack/finite.h"
#include "lapack/qr/householder.h"
#include "lapack/range.h"
#include "lapack/real_parts.h"

namespace ferryblas::lapack {
namespace {

template <class T>
struct Eigenpairs {
  std::vector<Real<T>> values;
  DeviceMatrix<T> vectors;
};

// Sets the lower triangle to the upper one with its last row and column first.
template <class T>
void reverse_into_lower(Job& job, const Resident<T>& a) {
  const auto diagonal = job.allocate<T>(a.rows);
  copy(job, diagonal_of(a), diagonal);
  copy(job, strictly_lower(a.reversed()), strictly_lower(a));
  copy(job, diagonal.reversed(), diagonal_of(a));
}

// Leaves to the host what the routine that was called would answer better. `has_vectors_by` is how
// that finds the vectors, if any are wanted.
template <class R>
void decline_if_host_is_better(const Inspection<R>& a, Index n,
                               std::optional<Method> has_vectors_by) {
  if (a.grading > std::ldexp(1.0, 2 * hetrd_exponent<R>(n))) device::decline("graded");
  if (!has_vectors_by || n <= largest_leaf) return;

  // Nothing has rounded such a matrix, so even the tiny elements of its vectors have a meaning.
  if (a.is_tridiagonal) device::decline("tridiagonal");

  // Divide and conquer would lose over half the digits of the small values' vectors.
  const double steep = std::ldexp(16.0, std::numeric_limits<R>::digits / 2);
  if (has_vectors_by != Method::divide_and_conquer && a.grading > steep) device::decline("graded");
}

template <class R>
Range positions_of(const Subset<R>& subset, const std::vector<R>& values) {
  if (const auto* positions = std::get_if<Range>(&subset)) return *positions;
  const auto count_up_to = [&](R bound) {
    return std::ranges::count_if(values, [&](R value) { return value <= bound; });
  };
  const auto [above, up_to] = std::get<Interval<R>>(subset);
  const Index first = count_up_to(above);
  return {first, std::max(first, count_up_to(up_to))};
}

// Of a triangle of a square, which is destroyed. There are none if it is not finite.
template <class T>
std::optional<Eigenpairs<T>> eigenpairs(Job& job, const Resident<T>& half,
                                        const Subset<Real<T>>& subset, bool with_vectors,
                                        Method method) {
  using R = Real<T>;
  const Resident<T> a = dense(half);
  const Index n = a.rows;

  // LAPACK reduces an upper triangle from its last column, which is to reduce the reversed matrix.
  const bool is_reversed = !half.is_lower();
  if (is_reversed) reverse_into_lower(job, a);

  const Inspection<R> inspection = inspect(job, a);
  if (!decline_unless_finite(inspection.largest)) return {};
  decline_if_host_is_better(inspection, n, with_vectors ? std::optional(method) : std::nullopt);
  const int shift = shift_within(0, inspection.largest) + hetrd_exponent<R>(n);
  shift_exponents(job, shift, hermitian(lower(a)));

  // a = Q t Q^H
  auto [t, tau, memory] = hetrd(job, a);
  if (is_reversed) {
    std::ranges::reverse(t.diagonal);
    std::ranges::reverse(t.subdiagonal);
  }

  // t = z diag(values) z^T
  auto stedc = std::make_optional<Stedc<R>>(job, t, with_vectors, inspection.grading);
  std::vector<R> values = stedc->values();
  if (values.empty()) {
    device::decline("no convergence");
    return {};
  }
  for (R& value : values) value = std::ldexp(value, -shift);
  const Range wanted = positions_of(subset, values);
  Eigenpairs<T> pairs{{values.begin() + wanted.begin, values.begin() + wanted.end}, {}};
  if (!with_vectors || wanted.empty()) return pairs;

  pairs.vectors = job.allocate<T>(n, wanted.size());
  const Resident<T> z = pairs.vectors;
  if constexpr (is_complex<T>) fill(job, 0, 0, z);
  stedc->form_vectors(wanted, real_parts(z));
  stedc.reset();  // its memory serves the products with Q
  if (method == Method::inverse_iteration) {
    job.launch(job.kernel<R>({"group", "stein"}, "make_largest_positive"), {z.cols, 1},
               real_parts(z));
  }
  apply_q(job, a.block({1, n}, {0, n - 1}), tau,
          (is_reversed ? z.reversed() : z).row_block({1, n}));
  return pairs;
}

template <class T>
void download_vectors(Job& job, const Eigenpairs<T>& pairs, const Matrix<T>& vectors) {
  if (pairs.vectors.empty()) return;
  download(job, pairs.vectors, vectors.col_block(pairs.vectors.all_cols()));
}

// For callers who do not look at info.
template <class R>
Index not_finite(R* values, Index n) {
  std::fill_n(values, n, std::numeric_limits<R>::quiet_NaN());
  return 1;
}

// With b = l l^H, sets a triangle of a square to that of inverse(l) a inverse(l)^H, or of l^H a l.
template <class T>
void hegst(Job& job, Pencil pencil, const Resident<T>& half, const Resident<T>& l) {
  const auto half_way = job.allocate<T>(half.rows, half.cols);
  if (pencil == Pencil::a_over_b) {
    copy(job, hermitian(half), half_way);
    trsm(job, l, half_way);
    copy(job, adjoint(half_way), dense(half));
    trsm(job, l, dense(half));
  } else {
    gemm(job, 1, hermitian(half), l, 0, half_way);
    gemm(job, 1, adjoint(l), half_way, 0, half);
  }
}

}  // namespace

template <class T>
Index heev(const Matrix<const T>& half, const Subset<Real<T>>& wanted, Index& found,
           Real<T>* values, const Matrix<T>& vectors, Method method) {
  return on_device<T>([&](Job& job) -> Index {
    if (method == Method::divide_and_conquer) fault_in(job, vectors);  // others may fill few
    const auto a = upload_by_columns(job, half);
    const auto pairs =
        eigenpairs(job, with_band<T>(a, half.band), wanted, !vectors.empty(), method);
    found = pairs ? std::ssize(pairs->values) : 0;
    if (!pairs) return not_finite(values, half.rows);
    deliver(job, [&] { download_vectors(job, *pairs, vectors); });
    std::ranges::copy(pairs->values, values);
    return 0;
  });
}

template <class T>
Index hegv(Pencil pencil, const Matrix<const T>& half_of_a, const Matrix<T>& half_of_b,
           const Subset<Real<T>>& wanted, Index& found, Real<T>* values, const Matrix<T>& vectors,
           Method method) {
  return on_device<T>([&](Job& job) -> Index {
    const Index n = half_of_a.rows;
    const auto b = upload_by_columns(job, half_of_b);
    const Resident<T> l = lower(b), factor = with_band<T>(b, half_of_b.band);
    if (!factor.is_lower()) copy(job, hermitian(factor), strictly_lower(b));
    const bool is_finite = decline_unless_finite(largest(job, hermitian(l)));
    const Index failed_pivot = potrf(job, l);
    if (!factor.is_lower()) copy(job, hermitian(l), with_band(l, {.below = -1}));

    std::optional<Eigenpairs<T>> pairs;
    if (failed_pivot == 0 && is_finite) {
      const auto a = upload_by_columns(job, half_of_a);
      const Resident<T> half = with_band<T>(a, half_of_a.band);
      hegst(job, pencil, half, l);
      pairs = eigenpairs(job, half, wanted, !vectors.empty(), method);
      const Resident<T> z = pairs ? pairs->vectors : Resident<T>{};
      if (!z.empty() && pencil == Pencil::b_a) {
        gemm(job, 1, l, z, 0, a.col_block(z.all_cols()));
        copy(job, a.col_block(z.all_cols()), z);
      } else if (!z.empty()) {
        trsm(job, adjoint(l), z);
      }
    }
    deliver(job, [&] {
      job.download(factor, half_of_b);
      if (pairs) download_vectors(job, *pairs, vectors);
    });
    found = pairs ? std::ssize(pairs->values) : 0;
    if (failed_pivot != 0) return n + failed_pivot;
    if (!pairs) return not_finite(values, n);
    std::ranges::copy(pairs->values, values);
    return 0;
  });
}

#define INSTANTIATE(T)                                                                          \
  template Index heev(const Matrix<const T>&, const Subset<Real<T>>&, Index&, Real<T>*,         \
                      const Matrix<T>&, Method);                                                \
  template Index hegv(Pencil, const Matrix<const T>&, const Matrix<T>&, const Subset<Real<T>>&, \
                      Index&, Real<T>*, const Matrix<T>&, Method);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
