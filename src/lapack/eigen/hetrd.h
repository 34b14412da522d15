// The reduction of a Hermitian matrix to a real tridiagonal one. lapack/eigen/hetrd.cl has the
// steps.
#pragma once

#include <bit>
#include <cassert>

#include "lapack/driver.h"
#include "lapack/eigen/tridiagonal.h"
#include "lapack/two_sided.h"

namespace ferryblas::lapack {

template <class T>
struct Reduction {
  Tridiagonal<Real<T>> t;
  Resident<T> tau;
  DeviceMatrix<T> memory;
};

// The exponent that the largest element should have. The kernels sum products of three elements:
// this is as high as those can go, so that the small rows of a graded matrix do not underflow.
template <class R>
int hetrd_exponent(Index n) {
  return std::numeric_limits<R>::max_exponent / 3 - 5 - std::bit_width<std::size_t>(n);
}

// a = Q t Q^H, for the lower triangle of a column-major `a` that is scaled to hetrd_exponent. Q's
// reflectors are LAPACK's, and are left below a's subdiagonal. It waits for the device.
template <class T>
Reduction<T> hetrd(Job& job, const Resident<T>& a) {
  assert(a.rows == a.cols && a.row_stride == 1);
  constexpr Index width = 64, lanes = 16;
  constexpr Index tile = sizeof(T) <= 8 ? 128 : 64;  // for 16 KiB of local memory
  const std::string defines = "-DWIDTH=" + std::to_string(width) +
                              " -DLANES=" + std::to_string(lanes) +
                              " -DTILE=" + std::to_string(tile);
  const auto kernel = [&](std::string_view name) {
    return job.kernel<T>({"group", "reflector", "hetrd"}, name, 256, defines);
  };
  const auto multiply_trailing = kernel("multiply_trailing");
  const auto finish_column = kernel("finish_column");

  // The columns of `work` are as the kernels have them.
  const Index n = a.rows, tiles = ceil_div(n, tile);
  const auto in_triangle = [](Index side) { return side * (side + 1) / 2; };
  const Range pairs = Range{0, 2 * width}.shifted(5), swapped = pairs.shifted(2 * width);
  auto work = job.allocate<T>(round_up(std::max(n, in_triangle(tiles)), 2 * width),
                              swapped.end + tiles + 1);
  const auto column = [&](Index j, Index rows) { return work.block({0, rows}, {j, j + 1}); };

  copy(job, a.block({0, 1}, {0, 1}), column(0, 1));
  for (const Range panel : pieces(n - 1, width)) {
    for (std::int32_t j = panel.begin; j < panel.end; ++j) {
      const Index dots = 2 * (j - panel.begin) + 1, rows = std::max<Index>(n - j - 2, 1);
      job.launch(multiply_trailing, {dots + in_triangle(tiles - (j + 1) / tile), 1}, a, work, j);
      job.launch(finish_column, {ceil_div(rows, lanes - 1), 1}, a, work, j);
    }
    // a = a - v w^H - w v^H. The next panel's first column has had this already.
    const Range rest = {panel.end + 1, n};
    take_off_pairs<T>(job, work.block(rest, pairs), adjoint(work.block(rest, swapped)),
                      lower(a.block(rest, rest)));
  }

  const std::vector<T> diagonals = job.read(work.block({0, n}, {0, 2}));
  Tridiagonal<Real<T>> t;
  for (Index i = 0; i < n; ++i) {
    t.diagonal.push_back(std::real(diagonals[i]));
    if (i + 1 < n) t.subdiagonal.push_back(std::real(diagonals[n + i]));
  }
  return {std::move(t), column(2, n - 1), std::move(work)};
}

}  // namespace ferryblas::lapack
