// The loops of numpy.linalg. Each returns false, having done nothing, to leave the call to NumPy.
#pragma once

#include <cfenv>
#include <cmath>

#include "lapack/cholesky/drivers.h"
#include "lapack/eigen/cost.h"
#include "lapack/lu/cost.h"
#include "lapack/lu/drivers.h"
#include "lapack/qr/drivers.h"
#include "lapack/stacks/cost.h"
#include "lapack/svd/cost.h"
#include "numpy/loop.h"

namespace ferryblas::numpy {

namespace cost = lapack::cost;

// A loop tells of a failure by the invalid flag, which NumPy turns into LinAlgError. It keeps that
// flag from earlier members, and all but the determinants' clear the others.
inline void report(bool has_failed) {
  std::feclearexcept(FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW);
  if (has_failed) std::feraiseexcept(FE_INVALID);
}

template <class T>
void fill_with_nan(Matrix<T> a) {
  T nan = std::numeric_limits<Real<T>>::quiet_NaN();
  if constexpr (is_complex<T>) nan.imag(nan.real());
  if (!a.is_column_major()) a = a.transposed();
  for (Index j = 0; j < a.cols; ++j) {
    for (Index i = 0; i < a.rows; ++i) *a.address(i, j) = nan;
  }
}

// Routes the members one by one. weigh() gives the cost of the LAPACK routine, and on_device(i)
// does member i. If that returns false, the member has no answer, and its last operand gets NaN.
template <class T, class Weigh, class OnDevice>
bool route_members(const Loop& loop, Shape shape, const Weigh& weigh, const OnDevice& on_device) {
  if (!loop.may_route(route::is_small_solver(shape, type_of<T>))) return false;
  for (Index i = 0; i < loop.count(); ++i) {
    bool has_answer = true;
    const auto compute = [&] {
      if constexpr (std::is_same_v<decltype(on_device(i)), bool>) {
        has_answer = on_device(i);
      } else {
        on_device(i);
      }
    };
    loop.route_member(i, shape, weigh(), compute, [&] {
      if (!has_answer) fill_with_nan(loop.stack<T>(loop.operands() - 1)[i]);
      report(!has_answer);
    });
  }
  return true;
}

// Whether the members, with so many right-hand sides, suit the kernels for stacks.
inline bool is_stack(const Loop& loop, Index nrhs = 0) {
  return loop.count() > 1 && std::max(loop.rows(0), nrhs) <= lapack::largest_member;
}

// Routes them together, or in parts if they are so many that our notes on them would grow large.
// weigh(count) gives a part's cost, and on_device(members, delivery) does it.
template <class T>
bool route_stack(const Loop& loop, Index nrhs, const auto& weigh, const auto& on_device,
                 const auto& conclude) {
  constexpr Index most_members = Index{1} << 20;
  const auto side_by_side = [&, n = loop.rows(0)](Index count) {
    return Shape{n, n * count, nrhs};
  };
  if (!loop.may_route(route::is_small_solver(side_by_side(loop.count()), type_of<T>))) return false;
  for_each_piece({0, loop.count()}, most_members, [&](Range members) {
    loop.route_together(
        members, side_by_side(members.size()), weigh(members.size()),
        [&](lapack::Delivery& delivery) { on_device(members, delivery); }, conclude);
  });
  return true;
}

// The same for results that the device delivers as they are.
template <class T>
bool route_stack(const Loop& loop, Index nrhs, const auto& weigh, const auto& on_device) {
  if (!route_stack<T>(loop, nrhs, weigh, on_device, [](Index /*member*/) {})) return false;
  report(/*has_failed=*/false);
  return true;
}

// The triangle of the first operand that the gufunc reads.
template <class T>
Stack<const T> halves(const Loop& loop) {
  Stack<const T> a = loop.stack<const T>(0);
  a.first.band = loop.gufunc().ends_with("_lo") ? lower_triangle : upper_triangle;
  return a;
}

// And inv, which has no b.
template <class T>
bool solve(const Loop& loop) {
  const int last = loop.operands() - 1;
  const Index n = loop.rows(0), nrhs = loop.cols(last);
  const auto b = [&] { return last == 2 ? loop.stack<const T>(1) : Stack<const T>{}; };
  if (is_stack(loop, nrhs)) {
    return route_stack<T>(
        loop, nrhs, [&](Index count) { return cost::stacked_solve(count, n, nrhs, last == 1); },
        [&](Range some, lapack::Delivery& delivery) {
          lapack::solve(loop.stack<const T>(0).part(some), b().part(some),
                        loop.stack<T>(last).part(some), delivery);
        });
  }
  return route_members<T>(
      loop, {n, n, nrhs}, [&] { return cost::gesv(n, nrhs); },
      [&](Index i) {
        return lapack::solve(loop.stack<const T>(0)[i], b()[i], loop.stack<T>(last)[i]);
      });
}

// NumPy's det is slogdet's exponential, and warns when that overflows.
template <class T>
void store(const Loop& loop, Index member, const lapack::Determinant<T>& determinant) {
  T& result = *loop.stack<T>(1)[member].data;
  if (loop.operands() == 2) {
    result = times(determinant.sign, T{std::exp(determinant.log)});
  } else {
    result = determinant.sign;
    *loop.stack<Real<T>>(2)[member].data = determinant.log;
  }
}

// And slogdet.
template <class T>
bool det(const Loop& loop) {
  const Index n = loop.rows(0);
  if (is_stack(loop)) {
    std::vector<lapack::Determinant<T>> found;
    Index first = 0;
    return route_stack<T>(
        loop, 0, [&](Index count) { return cost::stacked_solve(count, n, 0); },
        [&](Range some, lapack::Delivery& delivery) {
          found.resize(some.size());
          first = some.begin;
          lapack::determinants(loop.stack<const T>(0).part(some), found.data(), delivery);
        },
        [&](Index i) { store(loop, i, found[i - first]); });
  }
  if (!loop.may_route(route::is_small_solver({n, n}, type_of<T>))) return false;
  for (Index i = 0; i < loop.count(); ++i) {
    lapack::Determinant<T> found{};
    loop.route_member(
        i, {n, n}, cost::lu(n, n), [&] { found = lapack::determinant(loop.stack<const T>(0)[i]); },
        [&] { store(loop, i, found); });
  }
  return true;
}

template <class T>
bool cholesky(const Loop& loop) {
  const Index n = loop.rows(0);
  if (is_stack(loop)) {
    return route_stack<T>(
        loop, 0, [&](Index count) { return cost::stacked_cholesky(count, n); },
        [&](Range some, lapack::Delivery& delivery) {
          lapack::cholesky(halves<T>(loop).part(some), loop.stack<T>(1).part(some), delivery);
        });
  }
  return route_members<T>(
      loop, {n, n}, [&] { return cost::cholesky(n); },
      [&](Index i) { return lapack::cholesky(halves<T>(loop)[i], loop.stack<T>(1)[i]); });
}

// And eigvalsh.
template <class T>
bool eigh(const Loop& loop) {
  const Index n = loop.rows(0), k = loop.operands() == 3 ? n : 0;
  return route_members<T>(
      loop, {n, n, k},
      [&] { return cost::eigenproblem<T>(lapack::Method::divide_and_conquer, n, n, k); },
      [&](Index i) {
        std::vector<Real<T>> values(n);
        Index found = 0;
        lapack::heev<T>(halves<T>(loop)[i], Range{0, n}, found, values.data(),
                        k > 0 ? loop.stack<T>(2)[i] : Matrix<T>{});
        const auto w = loop.stack<Real<T>>(1)[i];
        for (Index j = 0; j < n; ++j) *w.address(j, 0) = values[j];
      });
}

template <class T>
bool svd(const Loop& loop) {
  constexpr auto method = lapack::HostSvd::divide_and_conquer;
  const bool has_vectors = loop.operands() == 4;
  const int values = has_vectors ? 2 : 1;
  const Index m = loop.rows(0), n = loop.cols(0);
  const Index left = has_vectors ? loop.cols(1) : 0, right = has_vectors ? loop.rows(3) : 0;
  return route_members<T>(
      loop, {m, n}, [&] { return cost::transfer(m * n, 0) + cost::svd(method, m, n, left, right); },
      [&](Index i) {
        lapack::gesvd<T>(method, loop.stack<const T>(0)[i], loop.stack<Real<T>>(values)[i],
                         has_vectors ? loop.stack<T>(1)[i] : Matrix<T>{nullptr, m, 0},
                         has_vectors ? loop.stack<T>(3)[i] : Matrix<T>{nullptr, 0, n});
      });
}

// The first half of qr, which leaves R and the reflectors in its input.
template <class T>
bool qr_reflectors(const Loop& loop) {
  const Index m = loop.rows(0), n = loop.cols(0);
  return route_members<T>(
      loop, {m, n}, [&] { return cost::transfer(m * n, 0) + cost::qr(m, n); },
      [&](Index i) { lapack::geqrf(loop.stack<T>(0)[i], loop.stack<T>(1)[i]); });
}

// The second, which forms Q.
template <class T>
bool qr_factor(const Loop& loop) {
  const Index m = loop.rows(0), k = loop.rows(1), n = loop.cols(2);
  if (k != std::min(m, loop.cols(0))) return false;  // numpy.linalg makes no such call
  return route_members<T>(
      loop, {m, n, k}, [&] { return cost::transfer(m * k, 0) + cost::forming_q(m, n, k); },
      [&](Index i) {
        lapack::orgqr(loop.stack<const T>(0)[i], loop.stack<const T>(1)[i], loop.stack<T>(2)[i]);
      });
}

template <class T>
bool lstsq(const Loop& loop) {
  using R = Real<T>;
  const Index m = loop.rows(0), n = loop.cols(0), nrhs = loop.cols(1);
  const auto weigh = [&] {
    return cost::transfer(m * (n + nrhs), 0) + cost::least_squares_by_svd(m, n, nrhs);
  };
  return route_members<T>(loop, {m, n, nrhs}, weigh, [&](Index i) {
    const Index excess = std::max<Index>(m - n, 0);
    std::vector<T> kept(excess * nrhs);
    const Matrix<T> residual{kept.data(), excess, nrhs, 1, excess};
    Index rank = 0;
    lapack::gelsd<T>(loop.stack<const T>(0)[i], loop.stack<const T>(1)[i], loop.stack<T>(3)[i],
                     residual, *loop.stack<const R>(2)[i].data, loop.stack<R>(6)[i], rank);
    *loop.stack<int>(5)[i].data = static_cast<int>(rank);

    const Matrix<R> squares = loop.stack<R>(4)[i];
    if (rank < n) return fill_with_nan(squares);
    for (Index j = 0; j < nrhs; ++j) {
      R sum = 0;
      for (Index row = 0; row < excess; ++row) sum += std::norm(residual(row, j));
      *squares.address(j, 0) = sum;
    }
  });
}

}  // namespace ferryblas::numpy
