#include "runtime/copy.h"

#include <cstdint>

namespace ferryblas::runtime {
namespace {

// Calls visit(rows, column, where they start in the image) for the stored part of each column.
template <class T, class Visit>
void for_each_run(const Matrix<T>& view, Range elements, Visit visit) {
  for (Index j = elements.begin / view.rows; j * view.rows < elements.end; ++j) {
    const Range rows = elements.shifted(-j * view.rows).within(view.stored_rows({j, j + 1}));
    if (!rows.empty()) visit(rows, j, j * view.rows + rows.begin);
  }
}

template <class T>
bool has_contiguous_columns(const Matrix<T>& view) {
  return view.row_stride == 1 && view.row_growth == 0;
}

template <class T>
Matrix<T> joined(const Matrix<T>& view) {
  return is_one_run(view) ? Matrix<T>{view.data, view.rows * view.cols, 1} : view;
}

// How many bytes on the copy will be reading in a moment.
template <class T>
Index lookahead(const Matrix<T>& view) {
  constexpr Index size = sizeof(T);
  const Index run = view.rows * size;
  return run > 2 * page ? page : view.col_stride * size * ceil_div(page, run);
}

// A real beta scales each part alone, which is quicker and keeps a NaN in its own part.
template <class T>
void add_scaled(const T* __restrict x, T beta, T* __restrict y, Index count, Index ahead) {
  constexpr Index group = 4 * cache_line / sizeof(T);
  for_each_piece({0, count}, group, [&](Range some) {
    for (Index line = 0; line < 4; ++line) {
      prefetch(y + some.begin, ahead + line * cache_line);
      prefetch(x + some.begin, page + line * cache_line);
    }
    if (std::imag(beta) == 0) {
      for (Index i = some.begin; i < some.end; ++i) y[i] = x[i] + std::real(beta) * y[i];
    } else {
      for (Index i = some.begin; i < some.end; ++i) y[i] = x[i] + times(beta, y[i]);
    }
  });
}

template <class T>
void merge_runs(const T* pinned, T beta, const Matrix<T>& to, Range elements) {
  const Index ahead = lookahead(to);
  Copier copier(Stores::streaming);
  for_each_run(to, elements, [&](Range rows, Index j, Index start) {
    if (!has_contiguous_columns(to)) {
      for (Index i = rows.begin; i < rows.end; ++i, ++start) {
        T& y = *to.address(i, j);
        y = beta == T{0} ? pinned[start] : pinned[start] + scaled(beta, y);
      }
    } else if (beta == T{0}) {
      copier.copy(to.address(rows.begin, j), pinned + start, rows.size() * sizeof(T), page);
    } else {
      add_scaled(pinned + start, beta, to.address(rows.begin, j), rows.size(), ahead);
    }
  });
}

}  // namespace

template <class T>
void gather(Matrix<const T> from, T* pinned, Range elements, Stores stores) {
  from = joined(from);
  const Index ahead = lookahead(from);
  Copier copier(stores);
  for_each_run(from, elements, [&](Range rows, Index j, Index start) {
    if (has_contiguous_columns(from)) {
      copier.copy(pinned + start, from.address(rows.begin, j), rows.size() * sizeof(T), ahead);
    } else {
      for (Index i = rows.begin; i < rows.end; ++i) pinned[start++] = *from.address(i, j);
    }
  });
}

template <class T>
void merge(const T* pinned, T beta, Matrix<T> to, Range elements) {
  merge_runs(pinned, beta, joined(to), elements);
  if (to.structure != Structure::hermitian) return;
  for_each_run(to, elements, [&](Range rows, Index j, Index /*start*/) {
    if (!rows.contains(j - to.diagonal)) return;
    T& on_diagonal = *to.address(j - to.diagonal, j);
    on_diagonal = std::real(on_diagonal);
  });
}

#define INSTANTIATE(T)                                      \
  template void gather(Matrix<const T>, T*, Range, Stores); \
  template void merge(const T*, T, Matrix<T>, Range);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
INSTANTIATE(std::int32_t)
#undef INSTANTIATE

}  // namespace ferryblas::runtime
