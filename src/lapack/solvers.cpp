#include "lapack/solvers.h"

#include "lapack/cholesky/cholesky.h"
#include "lapack/condition.h"
#include "lapack/driver.h"
#include "lapack/lu/lu.h"

namespace ferryblas::lapack {
namespace {

constexpr auto is_zero = [](auto pivot) { return pivot == decltype(pivot){0}; };

template <class T>
Index first_zero_on_diagonal(const Matrix<T>& a) {
  return a.structure == Structure::unit ? 0 : first_bad(diagonal_of(a), is_zero);
}

// A pivot outside the matrix is the caller's fault, but must not take the device down.
DeviceMatrix<std::int32_t> upload_pivots(Job& job, Integers pivots, Index n) {
  std::vector<std::int32_t> rows(n);
  for (Index i = 0; i < n; ++i)
    rows[i] = static_cast<std::int32_t>(std::clamp<Index>(pivots.get(i), 1, n) - 1);
  return job.upload(std::move(rows));
}

template <class T>
DeviceMatrix<T> identity(Job& job, Index n) {
  auto a = job.allocate<T>(n, n);
  fill(job, 0, 1, a);
  return a;
}

// A solve with b may yet run out of memory, and must then be able to leave the call to the host.
template <class T>
Finished if_early(const Matrix<T>& a, const Matrix<T>& b, const Finished& send) {
  return b.empty() && delivers_early(a.rows * a.cols * Index{sizeof(T)}) ? send : nullptr;
}

// The lower triangle that stands for either half. That of an upper half is the conjugate matrix's.
template <class T>
Resident<T> lower_half(const Resident<T>& half) {
  return lower(half.is_lower() ? half : half.transposed());
}

// L, where A = L L', from either factor.
template <class T>
Resident<T> lower_factor(const Resident<T>& half) {
  return lower_half(half).conjugated_if(!half.is_lower());
}

}  // namespace

template <class T>
Index getrf(const Matrix<T>& a, Integers pivots) {
  return gesv(a, pivots, Matrix<T>{nullptr, a.rows, 0});
}

template <class T>
void getrs(Op op, const Matrix<const T>& lu, Integers pivots, const Matrix<T>& b) {
  on_device<T>([&](Job& job) {
    const auto x = job.upload(b);
    const auto rows = upload_pivots(job, pivots, lu.rows);
    getrs(job, op, job.upload(lu), rows, x);
    deliver(job, [&] { job.download(x, b); });
  });
}

template <class T>
Index gesv(const Matrix<T>& a, Integers pivots, const Matrix<T>& b) {
  return on_device<T>([&](Job& job) {
    const auto x = job.allocate_like(b);
    const auto rows = job.allocate<std::int32_t>(std::min(a.rows, a.cols));
    const auto lu = job.upload(a);
    job.upload(b, x);
    Range unsent = a.all_rows();
    getrf(job, lu, rows, if_early(a, b, [&](Range k) {
            job.download_final(lu.row_block(k), a.row_block(k));
            unsent.begin = k.end;
          }));
    const Index info = first_bad(job, lu, is_zero);
    const std::vector<std::int32_t> chosen = job.read(rows);
    const bool solves = info == 0 && !b.empty();
    if (solves) getrs(job, Op::none, lu, rows, x);
    deliver(job, [&] {
      job.download(lu.row_block(unsent), a.row_block(unsent));
      if (solves) job.download(x, b);
    });
    for (Index i = 0; i < rows.rows; ++i) pivots.set(i, chosen[i] + 1);
    return info;
  });
}

// It solves X A = I, since LAPACK's inverse has a small residual from that side.
template <class T>
Index getri(const Matrix<T>& lu, Integers pivots) {
  if (const Index info = first_zero_on_diagonal(lu)) return info;
  on_device<T>([&](Job& job) {
    const auto x = identity<T>(job, lu.rows);
    const auto rows = upload_pivots(job, pivots, lu.rows);
    getrs(job, Op::transpose, job.upload(lu), rows, x.transposed());
    deliver(job, [&] { job.download(x, lu); });
  });
  return 0;
}

template <class T>
Real<T> gecon(Norm norm, const Matrix<const T>& lu, Real<T> norm_of_a, T* near_null) {
  return on_device<T>([&](Job& job) {
    const auto factors = job.upload(lu);
    return reciprocal_condition<T>(job, norm, {unit_lower(factors), upper(factors)}, norm_of_a,
                                   near_null);
  });
}

template <class T>
Index potrf(const Matrix<T>& half) {
  return posv(half, Matrix<T>{nullptr, half.rows, 0});
}

template <class T>
void potrs(const Matrix<const T>& half, const Matrix<T>& b) {
  on_device<T>([&](Job& job) {
    const auto x = job.upload(b);
    const auto factor = job.upload(half);
    potrs(job, lower_factor(factor), x);
    deliver(job, [&] { job.download(x, b); });
  });
}

template <class T>
Index posv(const Matrix<T>& half, const Matrix<T>& b) {
  return on_device<T>([&](Job& job) {
    const auto x = job.allocate_like(b);
    const auto factor = job.upload(half);
    job.upload(b, x);
    const Resident<T> l = lower_half(factor);
    const Matrix<T> to = half.is_lower() ? half : half.transposed();
    Index sent = 0;
    const Index info = potrf(job, l, if_early(half, b, [&](Range k) {
                               job.download_final(l.col_block(k), to.col_block(k));
                               sent = k.end;
                             }));
    const bool solves = info == 0 && !b.empty();
    if (solves) potrs(job, lower_factor(factor), x);

    // After a bad pivot, only that and the columns before it are worth having.
    const Range factored{sent, info == 0 ? l.cols : info - 1};
    const Range bad{factored.end, std::max(info, factored.end)};
    deliver(job, [&] {
      job.download(l.col_block(factored), to.col_block(factored));
      job.download(l.block(bad, bad), to.block(bad, bad));
      if (solves) job.download(x, b);
    });
    return info;
  });
}

// inverse(A) = X' X, where X = inverse(L)
template <class T>
Index potri(const Matrix<T>& half) {
  if (const Index info = first_zero_on_diagonal(half)) return info;
  on_device<T>([&](Job& job) {
    const auto x = identity<T>(job, half.rows);
    const auto a = job.upload(half);
    trsm(job, lower_factor(a), x);
    gemm(job, 1, adjoint(x), x, 0, a);
    deliver(job, [&] { job.download(a, hermitian(half)); });
  });
  return 0;
}

template <class T>
Real<T> pocon(const Matrix<const T>& half, Real<T> norm_of_a) {
  return on_device<T>([&](Job& job) {
    const auto factor = job.upload(half);
    const Resident<T> l = lower_factor(factor);
    return reciprocal_condition<T>(job, Norm::one, {l, adjoint(l)}, norm_of_a);
  });
}

template <class T>
Index trtrs(const Matrix<const T>& triangle, const Matrix<T>& b) {
  if (const Index info = first_zero_on_diagonal(triangle)) return info;
  on_device<T>([&](Job& job) {
    const auto x = job.upload(b);
    trsm(job, job.upload(triangle), x);
    deliver(job, [&] { job.download(x, b); });
  });
  return 0;
}

template <class T>
Index trtri(const Matrix<T>& triangle) {
  if (const Index info = first_zero_on_diagonal(triangle)) return info;
  on_device<T>([&](Job& job) {
    const auto x = identity<T>(job, triangle.rows);
    trsm(job, job.upload(triangle), x);
    deliver(job, [&] { job.download(x, triangle); });
  });
  return 0;
}

template <class T>
Real<T> trcon(Norm norm, const Matrix<const T>& triangle) {
  return on_device<T>([&](Job& job) {
    const auto a = job.upload(triangle);
    const Real<T> size = norm == Norm::one ? one_norm(job, a) : one_norm(job, a.transposed());
    return reciprocal_condition<T>(job, norm, {a}, size);
  });
}

#define INSTANTIATE(T)                                                         \
  template Index getrf(const Matrix<T>&, Integers);                            \
  template void getrs(Op, const Matrix<const T>&, Integers, const Matrix<T>&); \
  template Index gesv(const Matrix<T>&, Integers, const Matrix<T>&);           \
  template Index getri(const Matrix<T>&, Integers);                            \
  template Real<T> gecon(Norm, const Matrix<const T>&, Real<T>, T*);           \
  template Index potrf(const Matrix<T>&);                                      \
  template void potrs(const Matrix<const T>&, const Matrix<T>&);               \
  template Index posv(const Matrix<T>&, const Matrix<T>&);                     \
  template Index potri(const Matrix<T>&);                                      \
  template Real<T> pocon(const Matrix<const T>&, Real<T>);                     \
  template Index trtrs(const Matrix<const T>&, const Matrix<T>&);              \
  template Index trtri(const Matrix<T>&);                                      \
  template Real<T> trcon(Norm, const Matrix<const T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
