#include "stream/rejects.h"

#include <cmath>

#include "runtime/copy.h"

namespace ferryblas::stream {
namespace {

template <class T>
bool is_marked(T x) {
  return std::isnan(std::real(x)) || std::isnan(std::imag(x));
}

template <class T>
Product<T> by_columns(const Product<T>& product) {
  return product.c.row_stride == 1 ? product : product.transposed();
}

}  // namespace

// A block that is a single line may come either way round, so each element is placed by its
// address.
template <class T>
void Rejects<T>::merge(const Matrix<T>& to, const T* image, Range elements) {
  const Matrix<T> c = by_columns(product_).c;
  std::vector<Run> found;
  Index clean = elements.begin;
  for (Index e = elements.begin; e < elements.end; ++e) {
    if (!is_marked(image[e]) || !to.stores(e % to.rows, e / to.rows)) continue;
    if (clean < e) runtime::merge(image, product_.beta, to, {clean, e});
    clean = e + 1;
    const Index offset = to.address(e % to.rows, e / to.rows) - c.data;
    const Index line = offset / c.col_stride, place = offset % c.col_stride;
    if (found.empty() || found.back().line != line || found.back().along.end != place)
      found.push_back({line, {place, place}});
    ++found.back().along.end;
  }
  if (clean < elements.end) runtime::merge(image, product_.beta, to, {clean, elements.end});
  const std::lock_guard lock(mutex_);
  runs_.insert(runs_.end(), found.begin(), found.end());
}

template <class T>
Unfinished<T> Rejects<T>::products() {
  const Product<T> product = by_columns(product_);
  std::ranges::sort(runs_, {}, [](const Run& run) { return std::pair(run.line, run.along.begin); });
  std::vector<Run> joined;
  for (const Run& run : runs_) {
    if (joined.empty() || joined.back().line != run.line ||
        joined.back().along.end != run.along.begin)
      joined.push_back(run);
    joined.back().along.end = run.along.end;
  }

  // A run that reaches the edge of a triangle takes in what lies beyond, and so matches its
  // neighbours.
  for (auto& [line, along] : joined) {
    const Range stored = product.c.stored_rows({line, line + 1});
    along = {along.begin == stored.begin ? 0 : along.begin,
             along.end == stored.end ? product.c.rows : along.end};
  }
  std::ranges::sort(joined, {}, [](const Run& run) {
    return std::tuple(run.along.begin, run.along.end, run.line);
  });
  Unfinished<T> blocks;
  for (auto run = joined.begin(); run != joined.end();) {
    const Range rows = run->along;
    Range cols{run->line, run->line};
    for (; run != joined.end() && run->along == rows && run->line == cols.end; ++run) ++cols.end;
    blocks.emplace_back(product.block(product.c.stored_rows(cols).within(rows), cols));
  }
  return blocks;
}

template class Rejects<double>;
template class Rejects<Complex128>;

}  // namespace ferryblas::stream
