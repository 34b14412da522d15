#include "stream/copy.h"

#include <cstdint>
#include <cstring>

#if defined(__SSE2__)
#include <immintrin.h>
#endif

namespace ferryblas::stream {
int copy_style = 0;
namespace {

constexpr Index cache_line = 64;
constexpr Index page = 4096;

template <int Hint>
__attribute__((target("avx512f"))) void lines512(char* to, const char* from, Index n, Index ahead,
                                                 bool nt) {
  for (Index i = 0; i < n; i += 64) {
    if (Hint) __builtin_prefetch(from + i + ahead, 0, Hint);
    const __m512i x = _mm512_loadu_si512(from + i);
    if (nt)
      _mm512_stream_si512((__m512i*)(to + i), x);
    else
      _mm512_store_si512(to + i, x);
  }
}
template <int Hint>
void lines128(char* to, const char* from, Index n, Index ahead) {
  for (Index i = 0; i < n; i += 64) {
    if (Hint) __builtin_prefetch(from + i + ahead, 0, Hint);
    for (int j = 0; j < 64; j += 16)
      _mm_stream_si128((__m128i*)(to + i + j), _mm_loadu_si128((const __m128i*)(from + i + j)));
  }
}

void stream_bytes(void* to_, const void* from_, Index bytes, Index ahead, int style) {
  auto* to = static_cast<char*>(to_);
  const auto* from = static_cast<const char*>(from_);
  if (bytes < 4 * cache_line || style == 7) {
    std::memcpy(to, from, bytes);
    return;
  }
  const Index head = -reinterpret_cast<std::intptr_t>(to) & (cache_line - 1);
  const Index body = round_down(bytes - head, cache_line);
  std::memcpy(to, from, head);
  switch (style) {
    case 0: lines128<2>(to + head, from + head, body, ahead); break;
    case 1: lines128<0>(to + head, from + head, body, ahead); break;
    case 2: lines512<2>(to + head, from + head, body, ahead, true); break;
    case 3: lines512<0>(to + head, from + head, body, ahead, true); break;
    case 4: lines512<2>(to + head, from + head, body, ahead, false); break;
    case 5: lines512<2>(to + head, from + head, body, ahead * 2, true); break;
    default: lines512<3>(to + head, from + head, body, 1024, true); break;
  }
  std::memcpy(to + head + body, from + head + body, bytes - head - body);
}

void fence() { _mm_sfence(); }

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

// Columns with no gap between them are one long column.
template <class T>
Matrix<T> joined(const Matrix<T>& view) {
  const bool gapless = has_contiguous_columns(view) && view.is_dense() &&
                       view.col_stride == view.rows && view.col_growth == 0;
  return gapless ? Matrix<T>{view.data, view.rows * view.cols, 1} : view;
}

// How many bytes on the copy will be reading in a moment. The processor's own prefetcher stops at
// the end of a page, and cannot guess the next column.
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
      __builtin_prefetch(reinterpret_cast<const char*>(y + some.begin) + ahead + line * cache_line,
                         0, 2);
      __builtin_prefetch(reinterpret_cast<const char*>(x + some.begin) + page + line * cache_line,
                         0, 2);
    }
    if (std::imag(beta) == 0) {
      for (Index i = some.begin; i < some.end; ++i) y[i] = x[i] + std::real(beta) * y[i];
    } else {
      for (Index i = some.begin; i < some.end; ++i) y[i] = x[i] + times(beta, y[i]);
    }
  });
}

}  // namespace

template <class T>
void gather(Matrix<const T> from, T* pinned, Range elements) {
  from = joined(from);
  const Index ahead = lookahead(from);
  for_each_run(from, elements, [&](Range rows, Index j, Index start) {
    if (has_contiguous_columns(from)) {
      stream_bytes(pinned + start, from.address(rows.begin, j), rows.size() * sizeof(T), ahead,
                   copy_style % 10);
    } else {
      for (Index i = rows.begin; i < rows.end; ++i) pinned[start++] = *from.address(i, j);
    }
  });
  fence();
}

template <class T>
void merge(const T* pinned, T beta, Matrix<T> to, Range elements) {
  to = joined(to);
  const Index ahead = lookahead(to);
  for_each_run(to, elements, [&](Range rows, Index j, Index start) {
    if (!has_contiguous_columns(to)) {
      for (Index i = rows.begin; i < rows.end; ++i, ++start) {
        T& y = *to.address(i, j);
        y = beta == T{0} ? pinned[start] : pinned[start] + scaled(beta, y);
      }
    } else if (beta == T{0}) {
      stream_bytes(to.address(rows.begin, j), pinned + start, rows.size() * sizeof(T), page,
                   copy_style / 10);
    } else {
      add_scaled(pinned + start, beta, to.address(rows.begin, j), rows.size(), ahead);
    }
    if (to.structure == Structure::hermitian && rows.contains(j - to.diagonal)) {
      T& on_diagonal = *to.address(j - to.diagonal, j);
      on_diagonal = std::real(on_diagonal);
    }
  });
  fence();
}

#define INSTANTIATE(T)                              \
  template void gather(Matrix<const T>, T*, Range); \
  template void merge(const T*, T, Matrix<T>, Range);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)

}  // namespace ferryblas::stream
