#include "lapack/linpack/dependence.h"

#include <cmath>
#include <span>

namespace ferryblas::lapack {

template <class R>
UnitColumns<R>::UnitColumns(Job& job, const Resident<R>& factors)
    : rows(std::min(factors.rows, factors.cols)),
      cols(factors.cols),
      elements(job.read(factors.row_block({0, rows}))) {
  for (Index j = 0; j < cols; ++j) {
    R* const column = &elements[j * rows];
    const Index end = std::min(j + 1, rows);
    std::fill(column + end, column + rows, 0);
    R most = 0, squares = 0;
    for (Index i = 0; i < end; ++i) most = std::max(most, std::abs(column[i]));
    if (most == 0) continue;
    for (Index i = 0; i < end; ++i) {
      column[i] /= most;
      squares += column[i] * column[i];
    }
    const R factor = 1 / std::sqrt(squares);
    for (Index i = 0; i < end; ++i) column[i] *= factor;
  }
}

template <class R>
Selection select_columns(Job& job, const UnitColumns<R>& r, R tolerance) {
  Selection selection{unpermuted(r.cols), r.cols};
  std::int32_t first = 0;
  while (first < r.rows && !(std::abs(r(first, first)) < tolerance)) ++first;
  if (first == r.rows) return selection;

  // For each column, how many were accepted before it.
  const auto ranks = job.upload(unpermuted(r.cols + 1));
  const auto elements = job.upload(r.elements);
  const Resident<R> triangle{elements.data, r.rows, r.cols, 1, r.rows};
  const auto sift = dqrdc2_kernel<R>(job, "sift_column");
  for (std::int32_t j = first; j < r.cols; ++j) {
    job.launch(sift, {r.cols - j, 1}, triangle, ranks, j, tolerance);
  }
  const std::vector<std::int32_t> before = job.read(ranks);
  std::stable_partition(selection.origins.begin(), selection.origins.end(),
                        [&](std::int32_t j) { return before[j + 1] > before[j]; });
  selection.accepted = before.back();
  return selection;
}

// R does not sum a column's remainder at each step. It takes each row's square from the last sum,
// and sums again only after a step that leaves less than a millionth. So the square that it
// compares has an error in proportion to that last sum.
template <class R>
bool is_beyond_doubt(const UnitColumns<R>& r, const Selection& selection, Index length,
                     R tolerance) {
  if (tolerance <= 0) return true;
  constexpr double epsilon = std::numeric_limits<R>::epsilon(), steep = 1e-6;
  const double noise = 4 * epsilon * std::sqrt(length);  // of a remainder, by either method
  const auto accepted = std::span(selection.origins).first(selection.accepted);
  std::vector<double> squares(r.rows + 1);  // of a column, from each row on
  for (Index j = 0; j < r.cols; ++j) {
    const Index step = std::ranges::lower_bound(accepted, selection.origins[j]) - accepted.begin();
    if (step >= r.rows) continue;  // R never looks at it
    for (Index i = r.rows - 1; i >= 0; --i) squares[i] = squares[i + 1] + r(i, j) * r(i, j);
    if (squares[0] == 0) continue;

    const double drift = (8 + std::sqrt(length) / 8) * epsilon;
    double error = drift;
    for (Index i = 0; i < step; ++i) {
      if (squares[i + 1] + error < steep * squares[i]) error = drift * squares[i + 1];
    }
    const bool is_sure = j < selection.accepted
                             ? std::sqrt(std::max(squares[step] - error, 0.0)) > tolerance + noise
                             : std::sqrt(squares[step] + error) < tolerance - noise;
    if (!is_sure) return false;
  }
  return true;
}

#define INSTANTIATE(R)                                               \
  template struct UnitColumns<R>;                                    \
  template Selection select_columns(Job&, const UnitColumns<R>&, R); \
  template bool is_beyond_doubt(const UnitColumns<R>&, const Selection&, Index, R);
INSTANTIATE(float)
INSTANTIATE(double)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
